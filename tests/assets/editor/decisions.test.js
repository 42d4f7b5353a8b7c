import assert from "node:assert/strict";
import { test } from "node:test";
import { stopsOf, viewOf } from "../../../assets/editor/decisions.js";
import { View } from "../../../assets/editor/view.js";

test("the stops are predictions and then misses, or else the boxes that count", () => {
  const settled = [
    { key: "box", kind: "box" },
    { key: "region", kind: "box", ignored: true },
    { key: "match", kind: "prediction" },
  ];
  const open = [
    { key: "miss", kind: "box", undecided: true },
    { key: "proposal", kind: "prediction", undecided: true },
  ];
  const keysOf = (shapes) => stopsOf(shapes).map(({ key }) => key);
  assert.deepEqual(keysOf([...settled, ...open]), ["proposal", "miss"]);
  assert.deepEqual(keysOf(settled), ["box"]);
});

test("a prediction is framed together with its box", () => {
  const own = { kind: "box", id: 5, xyxy: [1000, 1000, 1100, 1100] };
  const loose = { kind: "prediction", id: 5, boxId: 5, xyxy: [1050, 1000, 1200, 1100] };
  const view = viewOf(View.fitted([8000, 6000], [800, 600]), loose, [own, loose]);
  assert.deepEqual(view.visible, [900, 900, 1300, 1200]);
});
