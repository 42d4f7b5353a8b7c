import assert from "node:assert/strict";
import { test } from "node:test";
import {
  cursorFor,
  HANDLES,
  handleAt,
  handleFrame,
  handlePoint,
  nextPick,
  resized,
  shapesAt,
} from "../../../assets/editor/hit.js";
import { View } from "../../../assets/editor/view.js";
import { forSeeds } from "../seeded.js";

for (const [xyxy, point, handle] of [
  [[100, 100, 200, 200], [150, 150], null],
  [
    [100, 100, 200, 200],
    [97, 103],
    [-1, -1],
  ],
  [
    [100, 100, 200, 200],
    [204, 130],
    [1, 0],
  ],
  [[100, 100, 200, 200], [210, 130], null],
  [[100, 100, 106, 106], [106, 106], null],
  [
    [100, 100, 106, 106],
    [117, 89],
    [1, -1],
  ],
]) {
  test(`handles stand outside a small box: ${point} on ${xyxy}`, () => {
    assert.deepEqual(handleAt(xyxy, point), handle);
  });
}

test("every handle is caught where it is drawn", () => {
  forSeeds(100, (between) => {
    const [x, y] = [between(-500, 500), between(-500, 500)];
    const xyxy = [x, y, x + between(1, 80), y + between(1, 80)];
    for (const handle of HANDLES) {
      assert.deepEqual(handleAt(xyxy, handlePoint(handleFrame(xyxy), handle)), handle);
    }
  });
});

test("a corner resizes two sides, and past the far side it flips", () => {
  assert.deepEqual(resized([10, 10, 20, 20], [1, -1], [3, 4]), [10, 14, 23, 20]);
  assert.deepEqual(resized([10, 10, 20, 20], [-1, 0], [25, 99]), [20, 10, 35, 20]);
});

test("the cursor points the way that a handle moves", () => {
  assert.equal(cursorFor([-1, -1]), "nwse-resize");
  assert.equal(cursorFor([1, -1]), "nesw-resize");
  assert.equal(cursorFor([1, 0]), "ew-resize");
  assert.equal(cursorFor([0, 1]), "ns-resize");
});

test("an outline is picked before the smallest, and a settled prediction last", () => {
  const shapes = [
    { key: "settled", kind: "prediction", xyxy: [80, 40, 110, 60] },
    { key: "large", kind: "box", xyxy: [0, 0, 100, 100] },
    { key: "small", kind: "box", xyxy: [70, 30, 130, 70] },
  ];
  const view = new View([200, 200], [400, 400], 2, [0, 0]);
  const keysAt = (point) => shapesAt(shapes, view, point).map(({ key }) => key);
  assert.deepEqual(keysAt([180, 100]), ["small", "large", "settled"]);
  assert.deepEqual(keysAt([201, 100]), ["large", "small", "settled"]);
  assert.deepEqual(keysAt([390, 390]), []);
});

test("clicking again goes round the shapes in one place", () => {
  const after = (key) => nextPick([{ key: "a" }, { key: "b" }], new Set([key])).key;
  assert.deepEqual(["elsewhere", "a", "b"].map(after), ["a", "b", "a"]);
});
