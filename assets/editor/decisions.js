/** Going from one thing to decide to the next, and answering it. */

import { plural, toast } from "./dom.js";
import { acceptOp, applyAndSelect, opAt } from "./edits.js";
import { enclosing } from "./rectangles.js";
import { proposalsOf } from "./shapes.js";

/** Predictions from the surest down, then misses. With nothing to decide, the boxes themselves. */
export function stopsOf(shapes) {
  const undecided = shapes.filter((shape) => shape.undecided);
  if (!undecided.length) return shapes.filter(({ kind, ignored }) => kind === "box" && !ignored);
  return ["prediction", "box"].flatMap((kind) => undecided.filter((shape) => shape.kind === kind));
}

/** The view of a shape, with its box if it has one. */
export function viewOf(view, shape, shapes) {
  const own = shape.boxId
    ? shapes.filter(({ kind, id }) => kind === "box" && id === shape.boxId)
    : [];
  return view.framing(enclosing([shape, ...own].map(({ xyxy }) => xyxy)));
}

export class Decisions {
  #editor;
  // Whether the reviewer came here by Tab. One who points and clicks keeps their view.
  #isTouring = false;

  constructor(editor) {
    this.#editor = editor;
    editor.on("opening selection", () => (this.#isTouring = false));
  }

  goTo(shape) {
    const editor = this.#editor;
    editor.select([shape]);
    editor.viewer.show(viewOf(editor.viewer.view, shape, editor.shapes));
    this.#isTouring = true;
  }

  /** `way` is 1 or -1. */
  step(way) {
    const { shapes, selection } = this.#editor;
    const stops = stopsOf(shapes);
    if (!stops.length) return toast("There is nothing to decide on this photo.");
    const here = stops.findIndex(({ key }) => selection.has(key));
    this.goTo(here < 0 ? stops.at(Math.min(way, 0)) : stops.at((here + way) % stops.length));
  }

  accept(predictions = this.#chosen()) {
    this.#answer(predictions.map((each) => acceptOp(this.#editor, each)));
  }

  /** Rejecting what is already rejected takes the rejection back. */
  reject(predictions = this.#chosen()) {
    const op = (each) =>
      each.rejectionId
        ? { op: "unreject", id: each.rejectionId }
        : opAt(this.#editor, "reject", each);
    this.#answer(predictions.map(op));
  }

  /** Only proposals: a box that somebody drew is never replaced unseen. */
  acceptAll() {
    const editor = this.#editor;
    const proposals = proposalsOf(editor.shapes);
    if (!proposals.length) return toast("There are no proposals to accept.");
    editor.apply(proposals.map((proposal) => acceptOp(editor, proposal)));
    toast(`Accepted ${plural(proposals.length, "proposal")}.`, { tone: "good" });
    this.#finish();
  }

  /** With either of the pair selected. */
  replace() {
    const { selected, shapes } = this.#editor;
    const partnerOf = (shape) =>
      shape.kind === "box" ? shapes.find(({ boxId }) => boxId === shape.id) : shape;
    const paired = new Set(selected.map(partnerOf).filter((prediction) => prediction?.boxId));
    if (paired.size) this.accept([...paired]);
    else toast("Select a box that has a prediction on it first.");
  }

  #chosen() {
    return this.#editor.selected.filter(({ kind }) => kind === "prediction");
  }

  /** With nothing to answer, the key leads to something that can be. */
  #answer(ops) {
    const editor = this.#editor;
    if (!ops.length) return this.step(1);
    const stops = stopsOf(editor.shapes);
    const here = stops.findIndex(({ key }) => editor.selection.has(key));
    const wasTouring = this.#isTouring;
    applyAndSelect(editor, ops);
    if (!wasTouring) return;
    const open = new Map(
      editor.shapes.filter((shape) => shape.undecided).map((shape) => [shape.key, shape]),
    );
    const next = [...stops.slice(here + 1), ...stops.slice(0, here + 1)].find(({ key }) =>
      open.has(key),
    );
    if (next) this.goTo(open.get(next.key));
    else this.#finish();
  }

  /** The whole photo again, for a last look at what the model may have missed. */
  #finish() {
    this.#editor.select([]);
    this.#editor.viewer.show(this.#editor.viewer.view.fit);
  }
}
