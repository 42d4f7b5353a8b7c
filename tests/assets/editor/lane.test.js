import assert from "node:assert/strict";
import { test } from "node:test";
import { Lane } from "../../../assets/editor/lane.js";

/** A lane that waits until `drain` is called. */
function heldLane() {
  const fetched = [];
  let isClear = false;
  const fetch = async (url) => {
    fetched.push(url);
    if (url === "broken") throw new Error("No such picture.");
  };
  const lane = new Lane(fetch, () => isClear);
  const drain = async () => {
    isClear = true;
    await lane.run();
    isClear = false;
    return fetched;
  };
  return { lane, drain };
}

test("the lane waits its turn and takes the most urgent first", async () => {
  const { lane, drain } = heldLane();
  lane.wish(2, [{ url: "later" }, { url: "next" }]);
  lane.wish(0, [{ url: "outdated" }]);
  lane.wish(0, [{ url: "next" }]);
  assert.deepEqual(await drain(), ["next", "later"]);
});

test("what was fetched arrives at once, and what failed is tried again", async () => {
  const { lane, drain } = heldLane();
  const arrivals = [];
  const wishes = ["broken", "good"].map((url) => ({ url, arrived: () => arrivals.push(url) }));
  lane.wish(0, wishes);
  await drain();
  lane.wish(0, wishes);
  assert.deepEqual(arrivals, ["good", "good"]);
  assert.deepEqual(await drain(), ["broken", "good", "broken"]);
});
