/** Going from one thing to decide to the next, and answering it. */

import { plural, toast } from "./dom.js";
import { acceptOp, applyAndSelect, opAt } from "./edits.js";
import { required } from "./narrowing.js";
import { enclosing } from "./rectangles.js";
import { proposalsOf } from "./shapes.js";

/** @import { Editor } from "./editor.js" */
/** @import { LabelOp } from "./protocol.js" */
/** @import { Shape } from "./shapes.js" */
/** @import { View } from "./view.js" */

/**
 * Predictions from the surest down, then misses. With nothing to decide, the boxes themselves.
 * @param {Shape[]} shapes
 */
export function stopsOf(shapes) {
  const undecided = shapes.filter((shape) => shape.undecided);
  if (!undecided.length) return shapes.filter(({ kind, ignored }) => kind === "box" && !ignored);
  return ["prediction", "box"].flatMap((kind) => undecided.filter((shape) => shape.kind === kind));
}

/**
 * The view of a shape, with its box if it has one.
 * @param {View} view @param {Shape} shape @param {Shape[]} shapes
 */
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

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    editor.on(["opening", "selection"], () => (this.#isTouring = false));
  }

  /** @param {Shape} shape */
  goTo(shape) {
    const editor = this.#editor;
    editor.select([shape]);
    editor.viewer.show(viewOf(editor.viewer.openView, shape, editor.shapes));
    this.#isTouring = true;
  }

  /** @param {1 | -1} way */
  step(way) {
    const { shapes, selection } = this.#editor;
    const stops = stopsOf(shapes);
    if (!stops.length) return toast("There is nothing to decide on this photo.");
    const here = stops.findIndex(({ key }) => selection.has(key));
    this.goTo(required(stops.at(here < 0 ? Math.min(way, 0) : (here + way) % stops.length)));
  }

  accept(predictions = this.#chosen()) {
    this.#answer(predictions.map((each) => acceptOp(this.#editor, each)));
  }

  /** Rejecting what is already rejected takes the rejection back. */
  reject(predictions = this.#chosen()) {
    /** @param {Shape} each @returns {LabelOp} */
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
    /** @param {Shape} shape */
    const partnerOf = (shape) =>
      shape.kind === "box" ? shapes.find(({ boxId }) => boxId === shape.id) : shape;
    const partners = selected.flatMap((shape) => partnerOf(shape) ?? []);
    const paired = new Set(partners.filter(({ boxId }) => boxId));
    if (paired.size) this.accept([...paired]);
    else toast("Select a box that has a prediction on it first.");
  }

  #chosen() {
    return this.#editor.selected.filter(({ kind }) => kind === "prediction");
  }

  /** With nothing to answer, the key leads to something that can be. @param {LabelOp[]} ops */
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
    const next = [...stops.slice(here + 1), ...stops.slice(0, here + 1)]
      .map(({ key }) => open.get(key))
      .find(Boolean);
    if (next) this.goTo(next);
    else this.#finish();
  }

  /** The whole photo again, for a last look at what the model may have missed. */
  #finish() {
    this.#editor.select([]);
    this.#editor.viewer.show(this.#editor.viewer.view?.fit);
  }
}
