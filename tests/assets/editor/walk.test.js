import assert from "node:assert/strict";
import { test } from "node:test";
import { Emitter } from "../../../assets/editor/emitter.js";
import { Walk } from "../../../assets/editor/walk.js";

/** A walk from `photoId`, on a server whose queue is the sorted list `queue`. */
function walking(t, queue, photoId) {
  t.mock.method(globalThis, "fetch", async (address) => {
    const here = Number(new URLSearchParams(address.split("?")[1]).get("photo_id"));
    const previous = queue.filter((id) => id < here).toReversed();
    return Response.json({ previous, next: queue.filter((id) => id > here) });
  });
  const editor = Object.assign(new Emitter(), {
    photoId,
    open(id) {
      editor.photoId = id;
      editor.emit("opened", { id });
    },
  });
  return { editor, walk: new Walk(editor) };
}

test("steps follow the queue, and ask the server only once", async (t) => {
  const { editor, walk } = walking(t, [1, 3, 5, 7], 3);
  const visited = [];
  for (const way of ["next", "next", "previous", "previous", "previous"]) {
    await walk.step(way);
    visited.push(editor.photoId);
  }
  assert.deepEqual(visited, [5, 7, 5, 3, 1]);
  assert.equal(fetch.mock.callCount(), 1);
});

test("a photo that has left the queue by being done is still the previous one", async (t) => {
  const queue = [1, 3, 5];
  const { editor, walk } = walking(t, queue, 3);
  await walk.step("next");
  queue.splice(1, 1);
  await walk.look();
  await walk.step("previous");
  assert.equal(editor.photoId, 3);
});

test("neighbours that were asked for under other filters are dropped", async (t) => {
  const { walk } = walking(t, [1, 3, 5], 3);
  const looking = walk.look();
  walk.setFilters({ order: "worth" });
  await looking;
  assert.deepEqual(walk.around, { previous: [], next: [] });
});
