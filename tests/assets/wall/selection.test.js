import assert from "node:assert/strict";
import { test } from "node:test";
import { Selection } from "../../../assets/wall/selection.js";

function among(length) {
  const selection = new Selection();
  selection.reset(length);
  return selection;
}

test("a key acts on the chosen in order, or else on the one under the cursor", () => {
  const selection = among(20);
  selection.moveTo(4);
  assert.deepEqual(selection.targets, [4]);
  for (const index of [10, 2, 7, 7]) selection.toggle(index);
  assert.deepEqual(selection.targets, [2, 10]);
});

test("a stretch replaces the last one from its anchor, and leaves the others", () => {
  const selection = among(10);
  selection.toggle(0);
  selection.toggle(5);
  selection.extendTo(99);
  assert.deepEqual(selection.targets, [0, 5, 6, 7, 8, 9]);
  selection.extendTo(3);
  assert.deepEqual(selection.targets, [0, 3, 4, 5]);
});

test("new contents clear the choice, and keep the cursor within the list", () => {
  const selection = among(3);
  selection.moveTo(2);
  selection.chooseAll();
  assert.deepEqual(selection.targets, [0, 1, 2]);
  selection.reset(5);
  assert.deepEqual(selection.targets, [2]);
  selection.reset(2);
  assert.deepEqual(selection.targets, [1]);
});

test("nothing can be chosen in an empty list", () => {
  const selection = among(0);
  selection.toggle(0);
  selection.extendTo(3);
  assert.deepEqual(selection.targets, []);
});
