import assert from "node:assert/strict";
import { test } from "node:test";
import { proposalsOf, shapesOf, tally } from "../../../assets/editor/shapes.js";
import { box, photo, prediction } from "../photos.js";

const at = (x) => [x, 0, x + 10, 10];
const keys = (shapes) => shapes.map(({ key }) => key);

test("boxes go from left to right, then predictions from the surest down to the slider", () => {
  const state = photo({
    boxes: [box(1, at(50)), box(2, at(20))],
    predictions: [0.5, 0.49, 0.8].map((score, i) => prediction(i + 1, at(100 * i), score)),
  });
  const shapes = shapesOf(state, 0.5, false);
  assert.deepEqual(keys(shapes), ["box 2", "box 1", "prediction 3", "prediction 1"]);
  assert.deepEqual(keys(proposalsOf(shapes)), ["prediction 3", "prediction 1"]);
});

test("a prediction that was accepted as it stood is not drawn over its box", () => {
  const predictions = [prediction(2, at(0), 0.9, { box_id: 1, verdict: "match" })];
  const shown = (xyxy) => keys(shapesOf(photo({ boxes: [box(1, xyxy)], predictions }), 0.5, false));
  assert.deepEqual(shown(at(0)), ["box 1"]);
  assert.deepEqual(shown(at(1)), ["box 1", "prediction 2"]);
});

test("a box's verdict follows the slider, once the photo is done and predicted", () => {
  const verdicts = [
    { score: 0.3, verdict: "match" },
    { score: 0.7, verdict: "loose" },
  ];
  const boxes = [box(1, at(0), { verdicts })];
  const verdictAt = (threshold, given) =>
    shapesOf(photo({ status: "done", boxes, ...given }), threshold, false)[0].verdict;
  assert.deepEqual(
    [0.3, 0.5, 0.8].map((each) => verdictAt(each)),
    ["match", "loose", "miss"],
  );
  assert.equal(verdictAt(0.8, { status: "started" }), null);
  assert.equal(verdictAt(0.8, { predicted: false }), null);
});

test("a false alarm is none until the photo is done", () => {
  const predictions = [prediction(1, at(0), 0.9, { proposal: false })];
  const standing = (status) => {
    const [{ verdict, undecided }] = shapesOf(photo({ status, predictions }), 0.5, false);
    return [verdict, undecided];
  };
  assert.deepEqual(standing("started"), [null, false]);
  assert.deepEqual(standing("approved"), ["false_alarm", true]);
});

test("rejections show on request, once each, also where the prediction has gone", () => {
  const state = photo({
    predictions: [prediction(1, at(0), 0.9, { rejection_id: 7 })],
    rejections: [7, 8].map((id) => ({ id, class_id: 1, xyxy: at(id) })),
  });
  assert.deepEqual(shapesOf(state, 0.5, false), []);
  assert.deepEqual(keys(shapesOf(state, 0.5, true)), ["prediction 1", "rejection 8"]);
});

test("the tally counts a pair once, and nothing that is rejected or ignored", () => {
  const judged = (verdict) => ({ verdicts: [{ score: 0.9, verdict }] });
  const state = photo({
    status: "done",
    boxes: [
      box(1, at(0), judged("loose")),
      box(2, at(20)),
      box(3, at(40)),
      box(4, at(60), judged("ignored")),
    ],
    predictions: [
      prediction(1, at(5), 0.9, { box_id: 1, verdict: "loose" }),
      prediction(2, at(100), 0.9, { proposal: false }),
      prediction(3, at(120), 0.9, { rejection_id: 7 }),
      prediction(4, at(140), 0.9),
    ],
  });
  const counts = Object.fromEntries(tally(shapesOf(state, 0.5, true)));
  assert.deepEqual(counts, { proposal: 1, loose: 1, miss: 2, false_alarm: 1 });
});
