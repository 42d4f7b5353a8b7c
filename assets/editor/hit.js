/** What the pointer is on. Rectangles and points are in screen space unless named otherwise. */

import { area, between, grown, holds, sides, touches } from "./rectangles.js";

// How near counts as on.
const REACH = 6;
// Handles stand at least this far apart, outside a box that is too small to hold them.
const LEAST_FRAME = 28;

/** A handle is `[horizontal, vertical]`: -1 for the low side, 1 for the high, 0 for neither. */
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

/** The rectangle on which a box's handles are drawn and caught. */
export function handleFrame(xyxy) {
  return grown(xyxy, ...sides(xyxy).map((side) => Math.max(LEAST_FRAME - side, 0) / 2));
}

export function handlePoint(frame, handle) {
  return handle.map((end, i) => frame[i] + ((end + 1) / 2) * (frame[i + 2] - frame[i]));
}

export function hasRoomForHandles(xyxy) {
  return Math.min(...sides(xyxy)) >= LEAST_FRAME;
}

/** The corner or edge at `point`, or null. */
export function handleAt(xyxy, point) {
  const frame = handleFrame(xyxy);
  if (!holds(grown(frame, REACH), point)) return null;
  const handle = point.map((at, i) =>
    at <= frame[i] + REACH ? -1 : at >= frame[i + 2] - REACH ? 1 : 0,
  );
  return handle.some(Boolean) ? handle : null;
}

/** The handle's sides moved by `move`, in any one space. Dragging past the far side flips. */
export function resized(xyxy, handle, move) {
  const [x1, y1, x2, y2] = xyxy.map((side, i) =>
    handle[i % 2] === (i < 2 ? -1 : 1) ? side + move[i % 2] : side,
  );
  return between([x1, y1], [x2, y2]);
}

export function cursorFor([horizontal, vertical]) {
  if (horizontal && vertical) return horizontal === vertical ? "nwse-resize" : "nesw-resize";
  return horizontal ? "ew-resize" : "ns-resize";
}

/**
 * The shapes at a point, likeliest first: one whose outline is there, then the smallest.
 * Predictions that need no decision come last, as they lie under their boxes.
 */
export function shapesAt(shapes, view, point) {
  const [imagePoint, reach] = [view.toImage(point), REACH / view.scale];
  const around = grown([...imagePoint, ...imagePoint], reach);
  const within = ({ xyxy }) => Number(holds(grown(xyxy, -reach), imagePoint));
  const settled = ({ kind, undecided }) => Number(kind === "prediction" && !undecided);
  return shapes
    .filter(({ xyxy }) => touches(xyxy, around))
    .sort(
      (a, b) => settled(a) - settled(b) || within(a) - within(b) || area(a.xyxy) - area(b.xyxy),
    );
}

/** Each click in one place takes the next of the shapes there. */
export function nextPick(candidates, selectedKeys) {
  const current = candidates.findIndex(({ key }) => selectedKeys.has(key));
  return candidates[(current + 1) % candidates.length];
}
