/** A photo's state as it will be once the edits in the outbox have arrived. */

import { placeOf } from "./shapes.js";

const AFTER_AN_EDIT = { new: "started", approved: "done" };

/**
 * A forecast for the time until the server's reply, which also brings the true verdicts.
 * `state` may already include some of `entries`; applying an edit twice changes nothing.
 */
export function withPending(state, entries) {
  const ops = standing(entries).flatMap(({ body }) => body.ops ?? []);
  if (!ops.length) return state;
  const forecast = new Forecast(state);
  for (const op of ops) forecast.apply(op);
  return forecast.state;
}

/** The entries that no later entry undoes. */
function standing(entries) {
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

  apply({ op, photo_id, ...given }) {
    const isHere = photo_id
      ? photo_id === this.#photo.id
      : this.#boxes.has(given.id) || this.#rejections.has(given.id);
    if (!isHere) return;
    if (op === "status") {
      return Object.assign(this.#photo, {
        status: given.status,
        note: given.note,
        unlabelled_classes: [],
      });
    }
    this.#photo.status = AFTER_AN_EDIT[this.#photo.status] ?? this.#photo.status;
    if (op === "delete") return this.#boxes.delete(given.id);
    if (op === "unreject") return this.#rejections.delete(given.id);
    if (op === "reject") {
      this.#rejections.set(given.id, given);
      return this.#answer(given, { rejection_id: given.id, proposal: false });
    }
    this.#boxes.set(given.id, { ...this.#boxes.get(given.id), ...given, verdicts: null });
    if (op === "accept" || op === "replace") {
      this.#answer(given, {
        box_id: given.id,
        rejection_id: null,
        verdict: "match",
        proposal: false,
      });
    }
  }

  #answer(place, answer) {
    for (const prediction of this.#predictions.get(placeOf(place)) ?? []) {
      Object.assign(prediction, answer);
    }
  }
}
