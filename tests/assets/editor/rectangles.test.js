import assert from "node:assert/strict";
import { test } from "node:test";
import {
  area,
  between,
  clipped,
  enclosing,
  holds,
  iou,
  moveWithin,
  shifted,
  touches,
} from "../../../assets/editor/rectangles.js";
import { forSeeds } from "../seeded.js";

const SQUARE = [0, 0, 10, 10];

for (const [name, other, expected] of [
  ["itself", SQUARE, 1],
  ["one half a side along", [5, 0, 15, 10], 50 / 150],
  ["one inside it", [2, 2, 7, 6], 20 / 100],
  ["its neighbour", [10, 0, 20, 10], 0],
  ["one diagonally apart", [20, 20, 30, 30], 0],
]) {
  test(`the overlap of a square with ${name}`, () => {
    assert.equal(iou(SQUARE, other), expected);
    assert.equal(iou(other, SQUARE), expected);
  });
}

test("rectangles without area overlap by 0", () => {
  assert.equal(iou([3, 3, 3, 3], [3, 3, 3, 3]), 0);
  assert.equal(area([10, 10, 0, 0]), 0);
});

test("any two opposite corners give the same rectangle", () => {
  assert.deepEqual(between([8, 1], [2, 5]), [2, 1, 8, 5]);
  assert.deepEqual(between([8, 5], [2, 1]), [2, 1, 8, 5]);
});

test("the edge belongs to a rectangle", () => {
  assert.ok(holds(SQUARE, [10, 0]));
  assert.ok(!holds(SQUARE, [10.1, 0]));
  assert.ok(touches(SQUARE, [10, 10, 20, 20]));
  assert.ok(!touches(SQUARE, [5, 11, 20, 20]));
});

test("clipping and enclosing treat each side on its own", () => {
  assert.deepEqual(clipped([-5, 3, 25, 30], [0, 1, 20, 10]), [0, 3, 20, 10]);
  assert.deepEqual(enclosing([SQUARE, [-2, 4, 3, 15], [1, -1, 12, 2]]), [-2, -1, 12, 15]);
});

test("a move slides along the photo's edge", () => {
  assert.deepEqual(moveWithin([10, 20, 30, 40], [-50, 5], [100, 80]), [-10, 5]);
  assert.deepEqual(moveWithin([10, 20, 30, 40], [500, 500], [100, 80]), [70, 40]);
});

test("no move takes a rectangle off the photo", () => {
  forSeeds(200, (within) => {
    const point = (low, high) => [within(low, high), within(low, high)].map(Math.round);
    const xyxy = between(point(0, 100), point(0, 100));
    const moved = shifted(xyxy, moveWithin(xyxy, point(-150, 150), [100, 100]));
    assert.ok(moved.every((side) => side >= 0 && side <= 100));
  });
});
