/** A photo's state as it will be once the edits in the outbox have arrived. */

import { placeOf } from "./shapes.js";

/** @import { Entry } from "./outbox.js" */
/** @import { LabelOp, Op, PhotoState, Place, Prediction, Status } from "./protocol.js" */

/** @type {Partial<Record<Status, Status>>} */
const AFTER_AN_EDIT = { new: "started", approved: "done" };

/**
 * A forecast for the time until the server's reply, which also brings the true verdicts.
 * `state` may already include some of `entries`; applying an edit twice changes nothing.
 * @param {PhotoState} state @param {Entry[]} entries @returns {PhotoState}
 */
export function withPending(state, entries) {
  const ops = standing(entries).flatMap(({ body }) => body.ops ?? []);
  if (!ops.length) return state;
  const forecast = new Forecast(state);
  for (const op of ops) forecast.apply(op);
  return forecast.state;
}

/** The entries that no later entry undoes. @param {Entry[]} entries */
function standing(entries) {
  /** @type {Entry[][]} */
  const [made, undone] = [[], []];
  for (const entry of entries) {
    if (entry.path === "/undo") undone.push(...made.splice(-1));
    else if (entry.path === "/redo") made.push(...undone.splice(-1));
    else {
      made.push(entry);
      undone.length = 0;
    }
  }
  return made;
}

class Forecast {
  #photo;
  #boxes;
  #rejections;
  #predictions;

  /** @param {PhotoState} state */
  constructor(state) {
    this.#photo = { ...state };
    this.#boxes = new Map(state.boxes.map((box) => [box.id, box]));
    this.#rejections = new Map(state.rejections.map((rejection) => [rejection.id, rejection]));
    this.#predictions = Map.groupBy(
      state.predictions.map((each) => ({ ...each })),
      placeOf,
    );
  }

  get state() {
    const predictions = [...this.#predictions.values()].flat();
    for (const prediction of predictions) {
      if (prediction.box_id && !this.#boxes.has(prediction.box_id)) {
        Object.assign(prediction, { box_id: null, verdict: "false_alarm", proposal: true });
      }
      if (prediction.rejection_id && !this.#rejections.has(prediction.rejection_id)) {
        Object.assign(prediction, { rejection_id: null, proposal: !prediction.box_id });
      }
    }
    return {
      ...this.#photo,
      predictions,
      boxes: [...this.#boxes.values()],
      rejections: [...this.#rejections.values()],
    };
  }

  /** @param {Op} op */
  apply(op) {
    const isHere =
      "photo_id" in op
        ? op.photo_id === this.#photo.id
        : this.#boxes.has(op.id) || this.#rejections.has(op.id);
    if (!isHere) return;
    if (op.op === "status") {
      this.#photo = { ...this.#photo, status: op.status, note: op.note, unlabelled_classes: [] };
    } else {
      this.#photo.status = AFTER_AN_EDIT[this.#photo.status] ?? this.#photo.status;
      this.#relabel(op);
    }
  }

  /** @param {LabelOp} op */
  #relabel(op) {
    const { id } = op;
    const box = this.#boxes.get(id);
    switch (op.op) {
      case "delete":
        return this.#boxes.delete(id);
      case "unreject":
        return this.#rejections.delete(id);
      case "move":
        return box && this.#boxes.set(id, { ...box, xyxy: op.xyxy, verdicts: null });
      case "reclass":
        return box && this.#boxes.set(id, { ...box, class_id: op.class_id, verdicts: null });
    }
    const place = { id, xyxy: op.xyxy, class_id: op.class_id };
    if (op.op === "reject") {
      this.#rejections.set(id, place);
      return this.#answer(place, { rejection_id: id, proposal: false });
    }
    this.#boxes.set(id, { ...box, ...place, verdicts: null });
    if (op.op !== "add") {
      this.#answer(place, { box_id: id, rejection_id: null, verdict: "match", proposal: false });
    }
  }

  /** @param {Place} place @param {Partial<Prediction>} answer */
  #answer(place, answer) {
    for (const prediction of this.#predictions.get(placeOf(place)) ?? []) {
      Object.assign(prediction, answer);
    }
  }
}
