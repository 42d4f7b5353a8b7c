import assert from "node:assert/strict";
import { test } from "node:test";
import { States } from "../../../assets/editor/states.js";

test("a reply that was overtaken is ignored, and one of the same revision is taken", () => {
  const [states, heard] = [new States(), []];
  states.on("state", ({ name }) => heard.push(name));
  states.offer({ id: 1, revision: 5, name: "first" });
  states.offer({ id: 1, revision: 4, name: "late" });
  states.offer({ id: 1, revision: 5, name: "predicted" });
  assert.deepEqual(heard, ["first", "predicted"]);
  assert.equal(states.peek(1).name, "predicted");
});

test("of more than 24 photos, the one not heard of for longest goes", () => {
  const states = new States();
  for (const id of [...Array(24).keys(), 0, 24]) states.offer({ id, revision: 1 });
  assert.deepEqual(
    [0, 1, 2, 24].filter((id) => states.peek(id)),
    [0, 2, 24],
  );
});
