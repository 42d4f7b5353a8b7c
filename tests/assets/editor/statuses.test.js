import assert from "node:assert/strict";
import { test } from "node:test";
import { nextStatus } from "../../../assets/editor/statuses.js";
import { photo } from "../photos.js";

test("Enter finishes a photo, then approves it, then leaves it alone", () => {
  const after = (status) => nextStatus(photo({ status }));
  assert.deepEqual(["new", "started", "returned"].map(after), ["done", "done", "done"]);
  assert.deepEqual(["done", "approved"].map(after), ["approved", null]);
});

test("a photo must be done again for a class that came later", () => {
  assert.equal(nextStatus(photo({ status: "approved", unlabelled_classes: [2] })), "done");
});
