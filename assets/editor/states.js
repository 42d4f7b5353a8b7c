/** The server's latest word on the open photo and those around it. */

import { get } from "./api.js";
import { Emitter } from "./emitter.js";

const MOST_KEPT = 24;

/** Emits `state` with each one that it takes. */
export class States extends Emitter {
  #kept = new Map();

  peek(photoId) {
    return this.#kept.get(photoId);
  }

  async fetch(photoId, { ahead = false } = {}) {
    this.offer(await get(`/photos/${photoId}`, { ahead }));
    return this.peek(photoId);
  }

  /** Replies can overtake one another, and an older one is ignored. */
  offer(state) {
    if (state.revision < this.peek(state.id)?.revision) return;
    this.#kept.delete(state.id);
    this.#kept.set(state.id, state);
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    this.emit("state", state);
  }

  forget() {
    this.#kept.clear();
  }
}
