import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../../../assets/editor/editor.js";
import { draw, duplicate, nudge, place, reclass, remove } from "../../../assets/editor/edits.js";
import { shapesOf } from "../../../assets/editor/shapes.js";
import { View } from "../../../assets/editor/view.js";
import { box, photo, prediction } from "../photos.js";

const HERE = [10, 10, 30, 30];

/** An editor with all of a 200 × 100 photo selected. `sent` gets its ops, and `ids` theirs. */
function editing(given) {
  const state = photo(given);
  return {
    photo: state,
    openPhoto: state,
    viewer: { openView: View.fitted([200, 100], [400, 200]) },
    selected: shapesOf(state, 0, true),
    draft: new Map(),
    classId: 1,
    sent: [],
    ids: [],
    apply: Editor.prototype.apply,
    async send(_, { ops }) {
      this.sent.push(...ops.map(({ id, photo_id, ...op }) => op));
      this.ids.push(...ops.map(({ id }) => id));
    },
    select(shapes) {
      this.selection = new Set(shapes.map(({ key }) => key));
    },
    setDraft(entries) {
      this.draft = new Map(entries);
    },
    setMode(mode) {
      Object.assign(this, mode);
    },
  };
}

function dragged(given, xyxy) {
  const editor = editing(given);
  editor.setDraft(editor.selected.map(({ key }) => [key, xyxy]));
  place(editor, editor.selected, 0);
  return editor;
}

test("a drawn box is cut to the photo and selected, and a sliver is dropped", () => {
  const editor = editing();
  draw(editor, [199.5, 0, 300, 50]);
  draw(editor, [-20, 90, 50, 130]);
  assert.deepEqual(editor.sent, [{ op: "add", xyxy: [0, 90, 50, 100], class_id: 1 }]);
  assert.deepEqual(editor.selection, new Set([`box ${editor.ids[0]}`]));
});

test("a box that is put back where it was makes no edit", () => {
  const boxes = [box(5, HERE)];
  assert.deepEqual(dragged({ boxes }, [...HERE]).sent, []);
  assert.deepEqual(dragged({ boxes }, [0, 0, 5, 5]).sent, [{ op: "move", xyxy: [0, 0, 5, 5] }]);
});

test("adjusting a proposal accepts it, and moving it away rejects its old place too", () => {
  const predictions = [prediction(3, HERE, 0.9)];
  const near = dragged({ predictions }, [12, 10, 32, 30]);
  assert.deepEqual(near.sent, [
    { op: "accept", xyxy: HERE, class_id: 1 },
    { op: "move", xyxy: [12, 10, 32, 30] },
  ]);
  assert.equal(near.ids[0], near.ids[1]);
  const far = dragged({ predictions }, [20, 10, 40, 30]);
  assert.deepEqual(far.sent.slice(2), [{ op: "reject", xyxy: HERE, class_id: 1 }]);
});

test("a prediction that has a box replaces it, and makes no second", () => {
  const editor = dragged(
    { predictions: [prediction(3, HERE, 0.9, { box_id: 5 })] },
    [11, 10, 31, 30],
  );
  assert.deepEqual(
    editor.sent.map(({ op }) => op),
    ["replace", "move"],
  );
  assert.deepEqual(editor.ids, [5, 5]);
});

test("nudged boxes stop together at the edge", () => {
  const editor = editing({ boxes: [box(5, HERE), box(6, [50, 50, 60, 60])] });
  nudge(editor, [-7, 0], false);
  nudge(editor, [-7, 0], false);
  assert.deepEqual(editor.draft.get("box 5"), [0, 10, 20, 30]);
  assert.deepEqual(editor.draft.get("box 6"), [40, 50, 50, 60]);
});

test("shrinking stops before a box is gone", () => {
  const editor = editing({ boxes: [box(5, HERE)] });
  nudge(editor, [0, -10], true);
  nudge(editor, [0, -10], true);
  assert.deepEqual(editor.draft.get("box 5"), [10, 10, 30, 20]);
});

test("a copy stands 16 screen pixels aside, and backwards at the edge", () => {
  const editor = editing({ boxes: [box(5, [180, 10, 200, 30], { class_id: 2 })] });
  duplicate(editor);
  assert.deepEqual(editor.sent, [{ op: "add", xyxy: [172, 18, 192, 38], class_id: 2 }]);
});

test("a proposal given another class is rejected, and drawn anew", () => {
  const editor = editing({
    boxes: [box(5, HERE), box(6, HERE, { class_id: 2 })],
    predictions: [prediction(3, HERE, 0.9)],
  });
  reclass(editor, 2);
  assert.deepEqual(editor.sent, [
    { op: "reclass", class_id: 2 },
    { op: "reject", xyxy: HERE, class_id: 1 },
    { op: "add", xyxy: HERE, class_id: 2 },
  ]);
});

test("a class can be chosen while no photo is open", () => {
  const editor = { ...editing(), photo: null };
  reclass(editor, 2);
  assert.deepEqual([editor.classId, editor.sent], [2, []]);
});

test("removing deletes boxes and rejects predictions, but not twice", () => {
  const editor = editing({
    boxes: [box(5, HERE)],
    predictions: [prediction(3, HERE, 0.9), prediction(4, HERE, 0.8, { rejection_id: 7 })],
  });
  remove(editor);
  assert.deepEqual(editor.sent, [{ op: "delete" }, { op: "reject", xyxy: HERE, class_id: 1 }]);
});
