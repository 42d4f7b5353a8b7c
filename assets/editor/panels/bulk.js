/** One status for all the photos ticked in the queue. */

import { button, grouped, h, plural, showFailure, toast } from "../dom.js";
import { Emitter } from "../emitter.js";
import { iconButton } from "../icons.js";
import { entriesOf } from "../narrowing.js";
import { askForNote } from "../statuses.js";

/** @import { Editor } from "../editor.js" */
/** @import { QueuePage, Status } from "../protocol.js" */

const LABELS = { done: "Done", approved: "Approve", returned: "Return…", started: "Reopen" };

/** @typedef {{ change: [] }} BulkEvents */

/** Emits `change` when other photos are ticked. @extends {Emitter<BulkEvents>} */
export class Bulk extends Emitter {
  #editor;
  /** @type {Set<number>} */
  #ticked = new Set();
  // The whole queue, on every page.
  #isAll = false;
  /** @type {Pick<QueuePage, "total" | "photos"> & { revision: number }} */
  #queue = { total: 0, photos: [], revision: 0 };
  #lastId = 0;
  /** @type {HTMLElement | null} */
  #offer = null;

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
    const count = h("span", { class: "grow clip" });
    const all = button("", () => this.#set([], true), { class: "quiet" });
    const choices = entriesOf(LABELS).map(([status, label]) =>
      button(label, () => this.#choose(status)),
    );
    const cancel = iconButton("reject", "Untick all", () => this.#set([]));
    this.element = h(
      "div",
      { class: "bulk", hidden: true },
      h("div", { class: "row" }, count, all, cancel),
      h("div", { class: "pairs" }, choices),
    );
    this.on("change", () => {
      this.element.hidden = !this.count;
      count.textContent = `${grouped(this.count)} ticked`;
      all.textContent = `Tick all ${grouped(this.#queue.total)}`;
      all.hidden = this.#isAll;
    });
    // After another edit, its Undo would take back that one.
    editor.on("saved", () => this.#offer?.remove());
    editor.walk.on("filters", () => this.#set([]));
  }

  get count() {
    return this.#isAll ? this.#queue.total : this.#ticked.size;
  }

  /** @param {number} photoId */
  has(photoId) {
    return this.#isAll || this.#ticked.has(photoId);
  }

  /** The page of the queue that shows. @param {QueuePage & { revision: number }} queue */
  follow(queue) {
    this.#queue = queue;
    this.emit("change");
  }

  /**
   * With `wholeRange`, also every photo between this one and the one toggled before.
   * @param {number} photoId @param {boolean} wholeRange
   */
  toggle(photoId, wholeRange) {
    const listed = this.#queue.photos.map(({ id }) => id);
    const from = wholeRange && listed.includes(this.#lastId) ? this.#lastId : photoId;
    const [first, last] = [from, photoId].map((id) => listed.indexOf(id)).sort((a, b) => a - b);
    const [range, before] = [
      listed.slice(first, last + 1),
      this.#isAll ? listed : [...this.#ticked],
    ];
    this.#lastId = photoId;
    this.#set(
      this.has(photoId) ? before.filter((id) => !range.includes(id)) : [...before, ...range],
    );
  }

  /** @param {number[]} photoIds */
  #set(photoIds, isAll = false) {
    this.#ticked = new Set(photoIds);
    this.#isAll = isAll;
    this.emit("change");
  }

  /** @param {Status} status */
  #choose(status) {
    /** @param {string} note */
    const mark = (note) => void this.#mark(status, note).catch(showFailure);
    if (status === "returned") askForNote(`Return ${plural(this.count, "photo")}`, mark);
    else mark("");
  }

  /** @param {Status} status @param {string} note */
  async #mark(status, note) {
    const editor = this.#editor;
    const which = this.#isAll
      ? { filter: { ...editor.filters, status: [editor.filters.status ?? []].flat() } }
      : { photo_ids: [...this.#ticked] };
    const base = this.#queue.revision;
    this.#set([]);
    const { action } = await editor.send("/queue/status", { status, note, base, ...which });
    const caveat = ["done", "approved"].includes(status)
      ? " Undecided proposals are left out of training."
      : "";
    this.#offer = toast(`You ${action}.${caveat}`, {
      action: { label: "Undo", run: () => editor.undo().catch(showFailure) },
    });
  }
}
