/** Where the open photo stands in the queue, and stepping to its neighbours. */

import { get } from "./api.js";
import { showFailure, toast } from "./dom.js";
import { Emitter } from "./emitter.js";

/** @import { Editor } from "./editor.js" */
/** @import { Filters, Neighbours } from "./protocol.js" */

/**
 * @typedef {Partial<Neighbours> & { photoId?: number, previous: number[], next: number[] }} Around
 */

const NEIGHBOURS = 8;
// Steps that follow one another faster than this are leafing through.
const LEAFING_MS = 150;

/** @typedef {{ filters: [], around: [] }} WalkEvents */

/**
 * Emits `filters`, and `around` when the neighbours are known anew.
 * @extends {Emitter<WalkEvents>}
 */
export class Walk extends Emitter {
  /** @type {Filters} */
  filters = { order: "capture" };
  /** With ids nearest first. @type {Around} */
  around = { previous: [], next: [] };
  #editor;
  /**
   * The photos stepped through. One that has left the queue by being done is still "previous".
   * @type {number[]}
   */
  #trail = [];
  #steppedAt = 0;
  #asked = 0;
  #answered = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
    editor.on("opened", ({ id }) => {
      if (id !== this.around.photoId) this.#trail = [];
    });
    editor.on("settled", () => this.look());
  }

  /** @param {Filters} filters */
  setFilters(filters) {
    this.filters = filters;
    this.around = { previous: [], next: [] };
    this.#trail = [];
    this.#answered = ++this.#asked;
    this.emit("filters");
  }

  /** Ask for the neighbours again. Without the server, those known so far stay. */
  look() {
    return this.#ask().catch(() => {});
  }

  /** @param {"next" | "previous"} way */
  async step(way) {
    const editor = this.#editor;
    const isKnown = this.around.photoId === editor.photoId && this.around[way].length;
    if (editor.photoId && !isKnown) await this.#ask().catch(showFailure);
    const { photoId, previous, next } = this.around;
    if (!photoId || photoId !== editor.photoId) return;
    const target = way === "next" ? next[0] : (this.#trail.pop() ?? previous[0]);
    if (!target) {
      return toast(`This is the ${way === "next" ? "last" : "first"} photo in the queue.`);
    }
    /** @param {number[]} ids */
    const beyond = (ids) => ids.filter((id) => id !== target);
    if (way === "next") this.#trail.push(photoId);
    this.around =
      way === "next"
        ? { photoId: target, previous: [photoId, ...previous], next: beyond(next) }
        : { photoId: target, previous: beyond(previous), next: [photoId, ...next] };
    const leafing = performance.now() - this.#steppedAt < LEAFING_MS;
    this.#steppedAt = performance.now();
    await editor.open(target, null, { leafing });
  }

  async #ask() {
    const [asked, { photoId }] = [++this.#asked, this.#editor];
    if (!photoId) return;
    const around = await get("/queue/neighbours", {
      ...this.filters,
      photo_id: photoId,
      count: NEIGHBOURS,
    });
    if (photoId !== this.#editor.photoId || asked < this.#answered) return;
    this.#answered = asked;
    this.around = { photoId, ...around };
    this.emit("around");
  }
}
