/** The whole photo, small: where the view is, where the boxes are, and what has been seen closely. */

import { thumbnailUrl } from "../api.js";
import { h, toast } from "../dom.js";
import { cleared, lookOf, oncePerFrame, outline } from "../paint.js";
import { centre, sides } from "../rectangles.js";
import { Seen } from "../seen.js";
import { View } from "../view.js";

const PORT = [248, 132];
const MOST_DOTS = 400;
const REMEMBERED_PHOTOS = 200;

export function minimap(editor) {
  const { viewer } = editor;
  const picture = h("img", { alt: "", draggable: "false" });
  const canvas = h("canvas");
  const caption = h("figcaption");
  const element = h(
    "figure",
    { class: "minimap", title: "Click to go there. Green has been seen closely." },
    picture,
    canvas,
    caption,
  );
  const seenByPhoto = new Map();
  let seen = null;

  const redraw = oncePerFrame(() => {
    const context = cleared(canvas, PORT);
    const isPartial = viewer.view && seen?.share > 0 && !(viewer.view.isFitted && seen.share === 1);
    caption.textContent = isPartial ? `${Math.floor(seen.share * 100) || 1}% seen closely` : "";
    if (viewer.view) draw(context, viewer.view, isPartial ? seen.cells : [], editor.shapes);
  });
  picture.onerror = () => picture.removeAttribute("src");
  editor.on("opening", () => picture.removeAttribute("src"));
  editor.on("photo", (photo) => {
    if (!photo) return;
    const { id, width, height } = photo;
    seen = seenByPhoto.get(id) ?? new Seen([width, height]);
    seenByPhoto.set(id, seen);
    if (seenByPhoto.size > REMEMBERED_PHOTOS) seenByPhoto.delete(seenByPhoto.keys().next().value);
  });
  editor.on("shapes", redraw);
  viewer.on("view", redraw);
  // Only now, so that it is cut from the decode that the tiles came from.
  editor.on("settled", ({ id, fingerprint }) => (picture.src = thumbnailUrl(id, fingerprint)));
  viewer.on("sharpness", (sharpness) => {
    if (sharpness !== "sharp") return;
    seen.look(viewer.view);
    redraw();
  });
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (event.buttons === 1 && viewer.view) goTo(viewer, [event.offsetX, event.offsetY]);
  };
  editor.addKey({
    keys: ["V"],
    label: "Next part not yet seen closely",
    group: "Look",
    run: () => viewer.view && sweep(viewer, seen),
  });
  return element;
}

function draw(context, view, cells, shapes) {
  const map = View.fitted(view.size, PORT);
  context.fillStyle = "rgba(45, 212, 191, 0.4)";
  for (const cell of cells.filter(({ isSeen }) => isSeen)) {
    const xyxy = map.toScreen(cell.xyxy).map(Math.round);
    context.fillRect(xyxy[0], xyxy[1], ...sides(xyxy));
  }
  for (const shape of shapes.length <= MOST_DOTS ? shapes : []) {
    if (shape.kind !== "box" && !shape.undecided) continue;
    const [x, y] = map.toScreen(centre(shape.xyxy));
    context.fillStyle = lookOf(shape).colour;
    context.fillRect(x - 2, y - 2, 4, 4);
  }
  if (!view.isFitted) {
    outline(context, [map.toScreen(view.visible)], { colour: "#fff", width: 1, dash: [] });
  }
}

function goTo(viewer, mapPoint) {
  const { view } = viewer;
  const scale = view.isFitted ? Math.max(view.scale * 2, 0.5) : view.scale;
  viewer.show(view.centredOn(View.fitted(view.size, PORT).toImage(mapPoint), scale).panned([0, 0]));
}

function sweep(viewer, seen) {
  const next = seen.nextView(viewer.view);
  if (!next) toast("You have seen all of this photo closely.", { tone: "good" });
  viewer.show(next ?? viewer.view.fit);
}
