/** The whole photo, small: where the view is, where the boxes are, and what has been seen closely. */

import { thumbnailUrl } from "../api.js";
import { h, toast } from "../dom.js";
import { cleared, lookOf, oncePerFrame, outline } from "../paint.js";
import { centre } from "../rectangles.js";
import { Seen } from "../seen.js";
import { View } from "../view.js";

/** @import { Editor } from "../editor.js" */
/** @import { Context } from "../paint.js" */
/** @import { Point, Size } from "../rectangles.js" */
/** @import { Cell } from "../seen.js" */
/** @import { Shape } from "../shapes.js" */
/** @import { Viewer } from "../viewer.js" */

/** @type {Size} */
const PORT = [248, 132];
const MOST_DOTS = 400;
const REMEMBERED_PHOTOS = 200;

/** @param {Editor} editor */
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
  /** @type {Map<number, Seen>} */
  const seenByPhoto = new Map();
  /** @type {Seen | null} */
  let seen = null;

  const redraw = oncePerFrame(() => {
    const context = cleared(canvas, PORT);
    const { view } = viewer;
    const { share = 0, cells = [] } = seen ?? {};
    const isPartial = view && share > 0 && !(view.isFitted && share === 1);
    caption.textContent = isPartial ? `${Math.floor(share * 100) || 1}% seen closely` : "";
    if (view) draw(context, view, isPartial ? cells : [], editor.shapes);
  });
  picture.onerror = () => picture.removeAttribute("src");
  editor.on("opening", () => picture.removeAttribute("src"));
  editor.on("photo", (photo) => {
    if (!photo) return;
    const { id, width, height } = photo;
    seen = seenByPhoto.get(id) ?? new Seen([width, height]);
    seenByPhoto.set(id, seen);
    const [oldestId] = seenByPhoto.keys();
    if (seenByPhoto.size > REMEMBERED_PHOTOS) seenByPhoto.delete(oldestId);
  });
  editor.on("shapes", redraw);
  viewer.on("view", redraw);
  // Only now, so that it is cut from the decode that the tiles came from.
  editor.on("settled", ({ id, fingerprint }) => (picture.src = thumbnailUrl(id, fingerprint)));
  viewer.on("sharpness", (sharpness) => {
    if (sharpness !== "sharp") return;
    seen?.look(viewer.openView);
    redraw();
  });
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (event.buttons === 1 && viewer.view) goTo(viewer, [event.offsetX, event.offsetY]);
  };
  editor.addKey({
    keys: ["V"],
    label: "Next part not yet seen closely",
    group: "Look",
    run: () => viewer.view && seen && sweep(viewer, seen),
  });
  return element;
}

/** @param {Context} context @param {View} view @param {Cell[]} cells @param {Shape[]} shapes */
function draw(context, view, cells, shapes) {
  const map = View.fitted(view.size, PORT);
  context.fillStyle = "rgba(45, 212, 191, 0.4)";
  for (const cell of cells.filter(({ isSeen }) => isSeen)) {
    const [x1, y1, x2, y2] = map.toScreen(cell.xyxy).map(Math.round);
    context.fillRect(x1, y1, x2 - x1, y2 - y1);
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

/** @param {Viewer} viewer @param {Point} mapPoint */
function goTo(viewer, mapPoint) {
  const view = viewer.openView;
  const scale = view.isFitted ? Math.max(view.scale * 2, 0.5) : view.scale;
  viewer.show(view.centredOn(View.fitted(view.size, PORT).toImage(mapPoint), scale).panned([0, 0]));
}

/** @param {Viewer} viewer @param {Seen} seen */
function sweep(viewer, seen) {
  const next = seen.nextView(viewer.openView);
  if (!next) toast("You have seen all of this photo closely.", { tone: "good" });
  viewer.show(next ?? viewer.openView.fit);
}
