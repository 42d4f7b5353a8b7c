/** The canvas that follows the pointer: selection, handles, crosshair and the box being drawn. */

import { HANDLES, handleFrame, handlePoint, hasRoomForHandles } from "./hit.js";
import { cleared, LOOKS, lookOf, oncePerFrame, outline, tags } from "./paint.js";
import { grown, sides } from "./rectangles.js";

/** @import { Editor } from "./editor.js" */
/** @import { Context } from "./paint.js" */
/** @import { Pointer } from "./pointer.js" */
/** @import { Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */
/** @import { View } from "./view.js" */

const CHOSEN = { colour: "#fff", width: 1, dash: [] };
const GUIDE = { colour: "#fff", width: 1, dash: [5, 4] };
const HANDLE_SIZE = 7;
const MOST_HALOS = 200;

/** @param {HTMLCanvasElement} canvas @param {Editor} editor @param {Pointer} pointer */
export function showOverlay(canvas, editor, pointer) {
  const redraw = oncePerFrame(() => {
    const view = editor.viewer.view;
    // Even an empty canvas takes time to lay over the photo.
    canvas.hidden =
      !view || !(editor.selected.length || editor.isDrawing || pointer.hovered || pointer.band);
    if (!view || canvas.hidden) return;
    const context = cleared(canvas, view.port);
    drawSelection(context, view, editor);
    drawPointer(context, view, editor, pointer);
  });
  editor.viewer.on("view", redraw);
  editor.on(["shapes", "selection", "draft", "mode"], redraw);
  pointer.on("change", redraw);
}

/** @param {Context} context @param {View} view @param {Editor} editor */
function drawSelection(context, view, { selected, draft }) {
  /** @param {Shape} shape */
  const placeOf = (shape) => view.toScreen(draft.get(shape.key) ?? shape.xyxy);
  const plain = selected.length > MOST_HALOS;
  outline(context, selected.filter(({ key }) => draft.has(key)).map(placeOf), LOOKS.truth, plain);
  if (selected.length === 1) drawHandles(context, placeOf(selected[0]), lookOf(selected[0]).colour);
  else {
    outline(
      context,
      selected.map((shape) => grown(placeOf(shape), 3)),
      CHOSEN,
      plain,
    );
  }
}

/** @param {Context} context @param {Xyxy} xyxy @param {string} colour */
function drawHandles(context, xyxy, colour) {
  const frame = handleFrame(xyxy);
  context.setLineDash([]);
  Object.assign(context, { fillStyle: "#fff", strokeStyle: colour, lineWidth: 1 });
  for (const handle of hasRoomForHandles(xyxy) ? HANDLES : HANDLES.slice(0, 4)) {
    const [x, y] = handlePoint(frame, handle).map((at) => Math.round(at) - HANDLE_SIZE / 2);
    context.fillRect(x, y, HANDLE_SIZE, HANDLE_SIZE);
    context.strokeRect(x, y, HANDLE_SIZE, HANDLE_SIZE);
  }
}

/** @param {Context} context @param {View} view @param {Editor} editor @param {Pointer} pointer */
function drawPointer(context, view, editor, { at, hovered, band }) {
  if (hovered) {
    const xyxy = view.toScreen(hovered.xyxy);
    context.fillStyle = `${lookOf(hovered).colour}22`;
    context.fillRect(xyxy[0], xyxy[1], ...sides(xyxy));
  }
  if (editor.isDrawing && at) {
    // Two corners of rectangles that reach past the viewport make the cross.
    const [width, height] = view.port;
    outline(
      context,
      [
        [-9, -9, ...at],
        [...at, width + 9, height + 9],
      ],
      GUIDE,
    );
  }
  if (!band) return;
  const xyxy = view.toScreen(band);
  outline(context, [xyxy], editor.isDrawing ? LOOKS.truth : GUIDE);
  if (editor.isDrawing) {
    const text = sides(band).map(Math.round).join(" × ");
    tags(context, [{ text, colour: "#1e293b" }], [xyxy[2] + 6, xyxy[3] + 6]);
  }
}
