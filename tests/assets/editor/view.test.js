import assert from "node:assert/strict";
import { test } from "node:test";
import { View } from "../../../assets/editor/view.js";
import { assertClose, forSeeds, photoSize, portSize } from "../seeded.js";

const fitted = View.fitted([8000, 6000], [1000, 600]);

test("a photo is fitted and centred", () => {
  assert.deepEqual(fitted.toScreen([0, 0, 8000, 6000]), [100, 0, 900, 600]);
  assert.deepEqual(fitted.zoomed(3).zoomed(0.1).offset, [100, 0]);
  assert.deepEqual(fitted.framing([100, 100, 600, 200]).toScreen([100, 100]), [250, 250]);
});

test("zooming in ends at 40 screen pixels to one, and framing at 8", () => {
  assert.equal(fitted.zoomed(1e6).scale, 40);
  assert.equal(fitted.framing([10, 10, 11, 11]).scale, 8);
});

test("what is too large to frame shows the whole photo", () => {
  assert.ok(fitted.framing([0, 0, 7000, 100]).equals(fitted));
});

test("panning stops with the photo's corner in the middle", () => {
  const native = fitted.centredOn([4000, 3000], 1);
  assert.deepEqual(native.panned([100, -50]).visible, [3400, 2750, 4400, 3350]);
  assert.deepEqual(native.panned([1e6, 1e6]).visible, [0, 0, 500, 300]);
});

test("in a new viewport a fitted view is fitted again, and a zoomed one keeps its middle", () => {
  assert.deepEqual(fitted.resized([400, 400]).toScreen([0, 0, 8000, 6000]), [0, 50, 400, 350]);
  const zoomed = fitted.centredOn([700, 900], 2);
  assert.deepEqual(zoomed.resized([400, 400]).visible, [600, 800, 800, 1000]);
});

test("tiles are those in sight, at the screen's own density", () => {
  const view = View.fitted([8000, 6000], [860, 650]);
  assert.deepEqual(view.tiles(1), [
    [3, 0, 0],
    [3, 1, 0],
    [3, 0, 1],
    [3, 1, 1],
  ]);
  assert.deepEqual(view.tiles(2).at(-1), [2, 3, 2]);
  assert.deepEqual(view.centredOn([7990, 10], 4).tiles(1), [[0, 15, 0]]);
  assert.deepEqual(view.centredOn([-9000, 10], 4).tiles(1), []);
});

test("zooming keeps the point under the pointer", () => {
  forSeeds(200, (between) => {
    const fit = View.fitted(photoSize(between), portSize(between));
    const point = fit.size.map((side) => side * between(0.3, 0.7));
    const pointer = fit.toScreen(point);
    const zoomed = fit.zoomed(between(1, 30), pointer);
    assertClose(zoomed.toScreen(point), pointer);
    assertClose(zoomed.toImage(pointer), point);
  });
});

test("a rectangle goes to the screen and back, after any zoom and pan", () => {
  forSeeds(200, (between) => {
    const view = View.fitted(photoSize(between), portSize(between))
      .zoomed(between(0.5, 50))
      .panned([between(-900, 900), between(-900, 900)]);
    const xyxy = [...view.size, ...view.size].map((side) => between(0, side));
    assertClose(view.toImage(view.toScreen(xyxy)), xyxy);
  });
});
