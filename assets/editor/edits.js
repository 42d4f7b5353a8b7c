/** Drawing, moving, copying, reclassing and deleting. Each call is one edit, and one undo. */

import { newId } from "./ids.js";
import {
  centre,
  clipped,
  enclosing,
  grown,
  iou,
  moveWithin,
  perAxis,
  shifted,
  sides,
} from "./rectangles.js";
import { boxKey } from "./shapes.js";

/** @import { Editor } from "./editor.js" */
/** @import { LabelOp, PlaceOp } from "./protocol.js" */
/** @import { Point, Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */

// In pixels of the original.
const LEAST_SIDE = 1;
// In screen pixels.
const COPY_OFFSET = 16;
const TYPED_BOX_SIDE = 80;
const MATCH_IOU = 0.5;

/**
 * An op that adds, accepts or rejects at a shape's place.
 * @param {Editor} editor
 * @param {PlaceOp["op"]} op
 * @param {Pick<Shape, "xyxy" | "classId">} shape
 * @returns {PlaceOp}
 */
export function opAt(editor, op, { xyxy, classId }) {
  return { op, id: newId(), photo_id: editor.openPhoto.id, xyxy, class_id: classId };
}

/** @param {Editor} editor @param {Xyxy | null} corners */
export function draw(editor, corners) {
  const { classId, viewer } = editor;
  const xyxy = corners && clipped(corners, [0, 0, ...viewer.openView.size]);
  if (xyxy && classId && isBigEnough(xyxy)) {
    applyAndSelect(editor, [opAt(editor, "add", { xyxy, classId })]);
  }
  editor.setMode({ isDrawing: false });
}

/**
 * For the keyboard: a box in the middle of the view, to be nudged into place.
 * @param {Editor} editor
 */
export function drawInMiddle(editor) {
  const view = editor.viewer.openView;
  const middle = centre([0, 0, ...view.port]);
  draw(editor, view.toImage(grown([...middle, ...middle], TYPED_BOX_SIDE / 2)));
}

/**
 * Save shapes where the draft has them. A prediction that was adjusted becomes a box.
 * @param {Editor} editor @param {Shape[]} shapes @param {number} base
 */
export function place(editor, shapes, base) {
  /** @type {LabelOp[]} */
  const ops = shapes.flatMap((shape) => {
    const xyxy = editor.draft.get(shape.key);
    if (!xyxy || !isBigEnough(xyxy) || String(xyxy) === String(shape.xyxy)) return [];
    if (shape.kind === "box") return [{ op: "move", id: shape.id, xyxy }];
    // It stands for its box, which may be selected with it.
    if (shape.boxId && shapes.length > 1) return [];
    const accept = acceptOp(editor, shape);
    // Moved so far, it would otherwise ask for a decision again.
    const isLeftBehind = iou(xyxy, shape.xyxy) < MATCH_IOU;
    return [
      accept,
      { op: "move", id: accept.id, xyxy },
      ...(isLeftBehind ? [opAt(editor, "reject", shape)] : []),
    ];
  });
  editor.setDraft([]);
  applyAndSelect(editor, ops, base);
}

/**
 * A prediction that has a box takes its place: one insulator never gets two.
 * @param {Editor} editor @param {Shape} prediction @returns {LabelOp}
 */
export function acceptOp(editor, prediction) {
  const { boxId, xyxy, classId } = prediction;
  return boxId
    ? { op: "replace", id: boxId, xyxy, class_id: classId }
    : opAt(editor, "accept", prediction);
}

/**
 * Move the selection in the draft, or with `stretch` only its right and bottom sides.
 * @param {Editor} editor @param {Point} move @param {boolean} stretch
 */
export function nudge(editor, move, stretch) {
  const { size } = editor.viewer.openView;
  /** @type {[key: string, xyxy: Xyxy][]} */
  const places = editor.selected.map(({ key, xyxy }) => [key, editor.draft.get(key) ?? xyxy]);
  const allowed = moveWithin(enclosing(places.map(([, xyxy]) => xyxy)), move, size);
  /** @param {Xyxy} xyxy */
  const nudged = ([x1, y1, x2, y2]) =>
    stretch
      ? clipped([x1, y1, x2 + move[0], y2 + move[1]], [0, 0, ...size])
      : shifted([x1, y1, x2, y2], allowed);
  editor.setDraft(
    places.map(([key, xyxy]) => [key, isBigEnough(nudged(xyxy)) ? nudged(xyxy) : xyxy]),
  );
}

/**
 * A box's copy stands a little aside. A prediction's is a new box in its very place.
 * @param {Editor} editor
 */
export function duplicate(editor) {
  const { scale, size } = editor.viewer.openView;
  /** @param {Xyxy} xyxy */
  const aside = (xyxy) => {
    const step = COPY_OFFSET / scale;
    const [forth, back] = [step, -step].map((move) => moveWithin(xyxy, [move, move], size));
    return shifted(
      xyxy,
      perAxis((i) => forth[i] || back[i]),
    );
  };
  /** @param {Shape} shape */
  const copy = (shape) =>
    shape.kind === "box"
      ? opAt(editor, "add", { ...shape, xyxy: aside(shape.xyxy) })
      : opAt(editor, "accept", shape);
  applyAndSelect(editor, editor.selected.map(copy));
}

/**
 * Choose the class for new boxes, and give it to the selection.
 * @param {Editor} editor @param {number} classId
 */
export function reclass(editor, classId) {
  /** @type {LabelOp[]} */
  const ops = editor.selected.flatMap((shape) => {
    if (shape.kind === "box") {
      return shape.classId === classId ? [] : [{ op: "reclass", id: shape.id, class_id: classId }];
    }
    if (shape.boxId) return [];
    if (shape.classId === classId) return [acceptOp(editor, shape)];
    return [opAt(editor, "reject", shape), opAt(editor, "add", { ...shape, classId })];
  });
  if (!editor.isDrawing) applyAndSelect(editor, ops);
  editor.setMode({ classId });
}

/** Delete boxes and reject predictions. @param {Editor} editor */
export function remove(editor, shapes = editor.selected) {
  /** @param {Shape} shape @returns {LabelOp} */
  const removal = (shape) =>
    shape.kind === "box" ? { op: "delete", id: shape.id } : opAt(editor, "reject", shape);
  editor.apply(shapes.filter(({ rejectionId }) => !rejectionId).map(removal));
}

/**
 * Afterwards the boxes that the edit made are selected, or if it made none, the same as before.
 * @param {Editor} editor @param {LabelOp[]} ops @param {number} [base]
 */
export function applyAndSelect(editor, ops, base) {
  editor.apply(ops, base);
  /** @param {LabelOp["op"][]} names */
  const idsOf = (...names) =>
    ops.filter(({ op }) => names.includes(op)).map(({ id }) => ({ key: boxKey(id) }));
  if (idsOf("add", "accept", "replace").length) {
    editor.select(idsOf("add", "accept", "replace", "move", "reclass"));
  }
}

/** @param {Xyxy} xyxy */
function isBigEnough(xyxy) {
  return Math.min(...sides(xyxy)) >= LEAST_SIDE;
}
