import assert from "node:assert/strict";
import { test } from "node:test";
import { withPending } from "../../../assets/editor/pending.js";
import { box, photo, prediction } from "../photos.js";

const HERE = [0, 0, 9, 9];
const [UNDO, REDO] = ["/undo", "/redo"].map((path) => ({ path, body: {} }));
const edit = (...ops) => ({ path: "/edits", body: { ops } });
const at = (op, id) => ({ op, id, photo_id: 1, xyxy: HERE, class_id: 1 });
const proposed = () => photo({ predictions: [prediction(3, HERE, 0.9)] });

test("pending edits show once, and only on their photo", () => {
  const edits = [
    edit(at("add", 5)),
    edit({ ...at("add", 6), photo_id: 2 }),
    edit({ op: "move", id: 5, xyxy: [1, 1, 9, 9] }),
  ];
  const shown = (...steps) => {
    const entries = [...edits, ...steps];
    const twice = withPending(withPending(photo({ status: "approved" }), entries), entries);
    return [twice.status, twice.boxes.map(({ xyxy }) => xyxy)];
  };
  assert.deepEqual(shown(), ["done", [[1, 1, 9, 9]]]);
  assert.deepEqual(shown(UNDO, REDO), shown());
  assert.deepEqual(shown(UNDO), ["done", [HERE]]);
  assert.deepEqual(shown(UNDO, UNDO, UNDO), ["approved", []]);
});

test("a new edit leaves nothing to redo", () => {
  const { boxes } = withPending(photo(), [edit(at("add", 5)), UNDO, edit(at("add", 6)), REDO]);
  assert.deepEqual(
    boxes.map(({ id }) => id),
    [6],
  );
});

test("the server's state is never changed, and without edits not even copied", () => {
  const state = proposed();
  withPending(state, [edit(at("accept", 5), at("reject", 6))]);
  assert.deepEqual(state, proposed());
  assert.equal(withPending(state, []), state);
});

test("accepting settles a proposal, and deleting its box opens it again", () => {
  const accepted = withPending(proposed(), [edit(at("accept", 5))]);
  assert.equal(accepted.status, "started");
  assert.deepEqual(accepted.predictions, [
    prediction(3, HERE, 0.9, { box_id: 5, verdict: "match" }),
  ]);
  const deleted = withPending(accepted, [edit({ op: "delete", id: 5 })]);
  assert.deepEqual([deleted.boxes, deleted.predictions], [[], proposed().predictions]);
});

test("a rejection can be taken back", () => {
  const rejected = withPending(proposed(), [edit(at("reject", 5))]);
  assert.deepEqual(rejected.rejections, [{ id: 5, xyxy: HERE, class_id: 1 }]);
  assert.deepEqual(rejected.predictions, [prediction(3, HERE, 0.9, { rejection_id: 5 })]);
  const restored = withPending(rejected, [edit({ op: "unreject", id: 5 })]);
  assert.deepEqual([restored.rejections, restored.predictions], [[], proposed().predictions]);
});

test("a changed box keeps the rest of itself, and loses its verdicts", () => {
  const state = photo({ boxes: [box(5, [2, 2, 4, 4], { ignored: true })] });
  const after = (op) => withPending(state, [edit({ id: 5, ...op })]).boxes;
  const changed = (xyxy, class_id) => [box(5, xyxy, { class_id, ignored: true, verdicts: null })];
  assert.deepEqual(after({ op: "move", xyxy: HERE }), changed(HERE, 1));
  assert.deepEqual(after({ op: "reclass", class_id: 2 }), changed([2, 2, 4, 4], 2));
  assert.deepEqual(after({ op: "replace", xyxy: HERE, class_id: 3 }), changed(HERE, 3));
});

test("a status brings its note, and covers the classes added since", () => {
  const returned = { op: "status", photo_id: 1, status: "returned", note: "Look left" };
  const state = withPending(photo({ status: "done", unlabelled_classes: [2] }), [edit(returned)]);
  assert.deepEqual(state, photo({ status: "returned", note: "Look left" }));
});
