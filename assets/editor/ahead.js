/** Fetches what the reviewer will look at next, so that the server decodes it while they think. */

import { stopsOf, viewOf } from "./decisions.js";

/** @import { Editor } from "./editor.js" */
/** @import { Wish } from "./lane.js" */
/** @import { Card } from "./panels/card.js" */
/** @import { Photo } from "./protocol.js" */
/** @import { View } from "./view.js" */

// The lane's order of precedence.
const [NEXT_PHOTO, NEAR_STOPS, SECOND_PHOTO, THUMBNAILS, NEAR_PHOTOS, LISTED_PHOTOS] =
  Array(6).keys();
const STOPS_AHEAD = 6;

/** @param {Editor} editor */
export function fetchAhead(editor) {
  editor.walk.on("around", () => wishNeighbours(editor));
  editor.on(["settled", "photo", "selection"], () => wishStops(editor));
  editor.viewer.on("sharpness", () => editor.lane.run());
}

/**
 * Thumbnails for the queue's cards in sight, and then their photos, as any may be clicked.
 * @param {Editor} editor @param {Card[]} cards
 */
export function wishCards(editor, cards) {
  editor.lane.wish(
    THUMBNAILS,
    cards.map((card) => ({ url: card.url, arrived: () => card.showThumbnail() })),
  );
  editor.lane.wish(
    LISTED_PHOTOS,
    cards.flatMap(({ photo }) => tilesOf(editor, photo)),
  );
}

/** @param {Editor} editor */
async function wishNeighbours(editor) {
  const { around } = editor.walk;
  const [first, second, third] = around.next;
  /** @type {[rank: number, photoIds: (number | undefined)[]][]} */
  const ranked = [
    [NEXT_PHOTO, [first]],
    [SECOND_PHOTO, [second]],
    [NEAR_PHOTOS, [third, around.previous[0]]],
  ];
  for (const [rank, photoIds] of ranked) {
    const photos = await Promise.all(
      photoIds.map((photoId) => (photoId ? stateAhead(editor, photoId) : null)),
    );
    if (around !== editor.walk.around) return;
    const tiles = photos.flatMap((photo) => (photo ? tilesOf(editor, photo) : []));
    const [[photo], last] = [photos, tiles.at(-1)];
    if (rank !== NEAR_PHOTOS && photo && last) last.arrived = () => editor.viewer.prepare(photo);
    editor.lane.wish(rank, tiles);
  }
}

/** @param {Editor} editor @param {number} photoId */
function stateAhead({ states, photo }, photoId) {
  const kept = states.peek(photoId);
  const isCurrent = kept && kept.model?.id === photo?.model?.id && (kept.predicted || !kept.model);
  return isCurrent ? kept : states.fetch(photoId, { ahead: true }).catch(() => null);
}

/** @param {Editor} editor */
function wishStops(editor) {
  const { photo, shapes, selection, viewer } = editor;
  if (!photo || !viewer.view) return editor.lane.wish(NEAR_STOPS, []);
  const stops = stopsOf(shapes);
  const from = stops.findIndex(({ key }) => selection.has(key)) + 1;
  const views = stops
    .slice(from, from + STOPS_AHEAD)
    .map((stop) => viewOf(viewer.openView, stop, shapes));
  // The finest first: the others are then cut from that one decode.
  const finest = views.toSorted((a, b) => b.scale - a.scale).slice(0, 1);
  editor.lane.wish(
    NEAR_STOPS,
    [...finest, ...views].flatMap((view) => tilesOf(editor, photo, view)),
  );
}

/** @param {Editor} editor @param {Photo} photo @param {View} [view] @returns {Wish[]} */
function tilesOf({ viewer }, photo, view) {
  return viewer.tileUrls(photo, view).map((url) => ({ url }));
}
