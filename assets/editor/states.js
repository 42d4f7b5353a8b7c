/** The server's latest word on the open photo and those around it. */

import { get } from "./api.js";
import { Emitter } from "./emitter.js";

/** @import { PhotoState } from "./protocol.js" */

const MOST_KEPT = 24;

/** @typedef {{ state: [PhotoState] }} StatesEvents */

/** Emits `state` with each one that it takes. @extends {Emitter<StatesEvents>} */
export class States extends Emitter {
  /** @type {Map<number, PhotoState>} */
  #kept = new Map();

  /** @param {number} photoId */
  peek(photoId) {
    return this.#kept.get(photoId);
  }

  /** @param {number} photoId */
  async fetch(photoId, { ahead = false } = {}) {
    this.offer(await get(`/photos/${photoId}`, { ahead }));
    return this.peek(photoId);
  }

  /** Replies can overtake one another, and an older one is ignored. @param {PhotoState} state */
  offer(state) {
    if (state.revision < (this.peek(state.id)?.revision ?? 0)) return;
    this.#kept.delete(state.id);
    this.#kept.set(state.id, state);
    const [oldestId] = this.#kept.keys();
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(oldestId);
    this.emit("state", state);
  }

  forget() {
    this.#kept.clear();
  }
}
