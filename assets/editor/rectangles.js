/** Rectangles and points, in whichever space the caller uses. */

/** @typedef {[x1: number, y1: number, x2: number, y2: number]} Xyxy */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {[width: number, height: number]} Size */

/** @param {(axis: 0 | 1) => number} along @returns {Point} */
export const perAxis = (along) => [along(0), along(1)];

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Xyxy} xyxy @returns {Size} */
export const sides = ([x1, y1, x2, y2]) => [x2 - x1, y2 - y1];

/** @param {Xyxy} xyxy */
export const area = ([x1, y1, x2, y2]) => Math.max(x2 - x1, 0) * Math.max(y2 - y1, 0);

/** @param {Xyxy} xyxy @returns {Point} */
export const centre = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

/** @param {Point} a @param {Point} b @returns {Xyxy} */
export const between = ([ax, ay], [bx, by]) => [
  Math.min(ax, bx),
  Math.min(ay, by),
  Math.max(ax, bx),
  Math.max(ay, by),
];

/** @param {Xyxy} xyxy @param {number} byX @returns {Xyxy} */
export const grown = ([x1, y1, x2, y2], byX, byY = byX) => [x1 - byX, y1 - byY, x2 + byX, y2 + byY];

/** @param {Xyxy} xyxy @param {Point} move @returns {Xyxy} */
export const shifted = ([x1, y1, x2, y2], [dx, dy]) => [x1 + dx, y1 + dy, x2 + dx, y2 + dy];

/** @param {Xyxy} xyxy @param {Point} point */
export const holds = ([x1, y1, x2, y2], [x, y]) => x1 <= x && x <= x2 && y1 <= y && y <= y2;

/** @param {Xyxy} a @param {Xyxy} b */
export const touches = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

/**
 * The part of `a` inside `b`. It has no area if they do not meet.
 * @param {Xyxy} a @param {Xyxy} b @returns {Xyxy}
 */
export const clipped = ([x1, y1, x2, y2], [left, top, right, bottom]) => [
  clamp(x1, left, right),
  clamp(y1, top, bottom),
  clamp(x2, left, right),
  clamp(y2, top, bottom),
];

/** @param {Xyxy[]} rectangles */
export const enclosing = (rectangles) =>
  rectangles.reduce((a, b) => [
    Math.min(a[0], b[0]),
    Math.min(a[1], b[1]),
    Math.max(a[2], b[2]),
    Math.max(a[3], b[3]),
  ]);

/** @param {Xyxy} a @param {Xyxy} b */
export function iou(a, b) {
  const shared = area(clipped(a, b));
  return shared && shared / (area(a) + area(b) - shared);
}

/**
 * As much of the move as keeps the rectangle on a photo of `size`.
 * @param {Xyxy} xyxy @param {Point} move @param {Size} size @returns {Point}
 */
export function moveWithin([x1, y1, x2, y2], [dx, dy], [width, height]) {
  return [clamp(dx, -x1, width - x2), clamp(dy, -y1, height - y2)];
}
