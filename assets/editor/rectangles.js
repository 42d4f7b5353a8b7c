/** Rectangles as `[x1, y1, x2, y2]` and points as `[x, y]`, in whichever space the caller uses. */

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const sides = ([x1, y1, x2, y2]) => [x2 - x1, y2 - y1];

export const area = ([x1, y1, x2, y2]) => Math.max(x2 - x1, 0) * Math.max(y2 - y1, 0);

export const centre = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

export const between = ([ax, ay], [bx, by]) => [
  Math.min(ax, bx),
  Math.min(ay, by),
  Math.max(ax, bx),
  Math.max(ay, by),
];

export const grown = ([x1, y1, x2, y2], byX, byY = byX) => [x1 - byX, y1 - byY, x2 + byX, y2 + byY];

export const shifted = ([x1, y1, x2, y2], [dx, dy]) => [x1 + dx, y1 + dy, x2 + dx, y2 + dy];

export const holds = ([x1, y1, x2, y2], [x, y]) => x1 <= x && x <= x2 && y1 <= y && y <= y2;

export const touches = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

/** The part of `a` inside `b`. It has no area if they do not meet. */
export const clipped = (a, b) => a.map((side, i) => clamp(side, b[i % 2], b[2 + (i % 2)]));

export const enclosing = (rectangles) =>
  rectangles.reduce((all, one) =>
    all.map((side, i) => (i < 2 ? Math.min : Math.max)(side, one[i])),
  );

export function iou(a, b) {
  const shared = area(clipped(a, b));
  return shared && shared / (area(a) + area(b) - shared);
}

/** As much of the move `[dx, dy]` as keeps the rectangle on a photo of `size`. */
export function moveWithin([x1, y1, x2, y2], [dx, dy], [width, height]) {
  return [clamp(dx, -x1, width - x2), clamp(dy, -y1, height - y2)];
}
