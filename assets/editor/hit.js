/** What the pointer is on. Rectangles and points are in screen space unless named otherwise. */

import { area, between, grown, holds, perAxis, sides, touches } from "./rectangles.js";

/** @import { Point, Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */
/** @import { View } from "./view.js" */

// How near counts as on.
const REACH = 6;
// Handles stand at least this far apart, outside a box that is too small to hold them.
const LEAST_FRAME = 28;

/**
 * Each is -1 for the low side, 1 for the high, 0 for neither.
 * @typedef {[horizontal: number, vertical: number]} Handle
 */

/** @type {Handle[]} */
export const HANDLES = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

/** The rectangle on which a box's handles are drawn and caught. @param {Xyxy} xyxy */
export function handleFrame(xyxy) {
  return grown(xyxy, ...perAxis((i) => Math.max(LEAST_FRAME - sides(xyxy)[i], 0) / 2));
}

/** @param {Xyxy} frame @param {Handle} handle */
export function handlePoint(frame, handle) {
  return perAxis((i) => frame[i] + ((handle[i] + 1) / 2) * (frame[i + 2] - frame[i]));
}

/** @param {Xyxy} xyxy */
export function hasRoomForHandles(xyxy) {
  return Math.min(...sides(xyxy)) >= LEAST_FRAME;
}

/**
 * The corner or edge at `point`, or null.
 * @param {Xyxy} xyxy @param {Point} point @returns {Handle | null}
 */
export function handleAt(xyxy, point) {
  const frame = handleFrame(xyxy);
  if (!holds(grown(frame, REACH), point)) return null;
  const handle = perAxis((i) =>
    point[i] <= frame[i] + REACH ? -1 : point[i] >= frame[i + 2] - REACH ? 1 : 0,
  );
  return handle.some(Boolean) ? handle : null;
}

/**
 * The handle's sides moved by `move`, in any one space. Dragging past the far side flips.
 * @param {Xyxy} xyxy @param {Handle} handle @param {Point} move
 */
export function resized(xyxy, handle, move) {
  const [x1, y1, x2, y2] = xyxy.map((side, i) =>
    handle[i % 2] === (i < 2 ? -1 : 1) ? side + move[i % 2] : side,
  );
  return between([x1, y1], [x2, y2]);
}

/** @param {Handle} handle */
export function cursorFor([horizontal, vertical]) {
  if (horizontal && vertical) return horizontal === vertical ? "nwse-resize" : "nesw-resize";
  return horizontal ? "ew-resize" : "ns-resize";
}

/**
 * The shapes at a point, likeliest first: one whose outline is there, then the smallest.
 * Predictions that need no decision come last, as they lie under their boxes.
 * @param {Shape[]} shapes @param {View} view @param {Point} point
 */
export function shapesAt(shapes, view, point) {
  const [imagePoint, reach] = [view.toImage(point), REACH / view.scale];
  const around = grown([...imagePoint, ...imagePoint], reach);
  /** @param {Shape} shape */
  const within = ({ xyxy }) => Number(holds(grown(xyxy, -reach), imagePoint));
  /** @param {Shape} shape */
  const settled = ({ kind, undecided }) => Number(kind === "prediction" && !undecided);
  return shapes
    .filter(({ xyxy }) => touches(xyxy, around))
    .sort(
      (a, b) => settled(a) - settled(b) || within(a) - within(b) || area(a.xyxy) - area(b.xyxy),
    );
}

/**
 * Each click in one place takes the next of the shapes there.
 * @param {Shape[]} candidates @param {Set<string>} selectedKeys
 */
export function nextPick(candidates, selectedKeys) {
  const current = candidates.findIndex(({ key }) => selectedKeys.has(key));
  return candidates[(current + 1) % candidates.length];
}
