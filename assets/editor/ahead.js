/** Fetches what the reviewer will look at next, so that the server decodes it while they think. */

import { stopsOf, viewOf } from "./decisions.js";

/** The lane's order of precedence. */
export const RANKS = { nextPhoto: 0, nearStops: 1, thumbnails: 2, laterPhotos: 3 };
const PHOTOS_AHEAD = 3;
const STOPS_AHEAD = 6;

export function fetchAhead(editor) {
  const { viewer, walk, states, lane } = editor;
  const wishes = (photo, view) => viewer.tileUrls(photo, view).map((url) => ({ url }));

  const wishPhotos = async () => {
    const { around } = walk;
    const [next, ...later] = [...around.next.slice(0, PHOTOS_AHEAD), ...around.previous.slice(0, 1)];
    const fittedTiles = async (photoId) => {
      const kept = states.peek(photoId);
      const isCurrent = kept && kept.model?.id === editor.photo?.model?.id && (kept.predicted || !kept.model);
      return isCurrent ? wishes(kept) : states.fetch(photoId, { ahead: true }).then(wishes, () => []);
    };
    for (const [rank, photoIds] of [[RANKS.nextPhoto, next ? [next] : []], [RANKS.laterPhotos, later]]) {
      const tiles = await Promise.all(photoIds.map(fittedTiles));
      if (around !== walk.around) return;
      lane.wish(rank, tiles.flat());
    }
  };

  const wishStops = () => {
    const { photo, shapes, selection } = editor;
    const stops = stopsOf(shapes);
    const from = stops.findIndex(({ key }) => selection.has(key)) + 1;
    const views = stops.slice(from, from + STOPS_AHEAD).map((stop) => viewOf(viewer.view, stop, shapes));
    // Finest first: the others are then cut from that one decode.
    const finest = views.toSorted((a, b) => b.scale - a.scale).slice(0, 1);
    lane.wish(RANKS.nearStops, [...finest, ...views].flatMap((view) => wishes(photo, view)));
  };

  walk.on("around", wishPhotos);
  editor.on("photo selection", wishStops);
  viewer.on("sharpness", () => lane.run());
}
