import assert from "node:assert/strict";
import { test } from "node:test";

// The module brings the window's keys with it, which start listening as they load.
globalThis.addEventListener = () => {};
const { placeIn } = await import("../../../assets/editor/links.js");

for (const [query, place] of [
  ["?photo=7&at=1,2,30.5,40", [7, [1, 2, 30.5, 40]]],
  ["?photo=7&at=5,5,5,5", [7, null]],
  ["?photo=7&at=1,2,3,4,5", [7, null]],
  ["?photo=../7&at=a,b,c,d", [null, null]],
  ["?tab=1", [null, null]],
]) {
  test(`a link names a photo and perhaps a place: ${query}`, () => {
    assert.deepEqual(placeIn(query), place);
  });
}
