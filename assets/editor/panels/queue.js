/** The left column: one page of the queue, which follows the open photo. */

import { wishCards } from "../ahead.js";
import { get } from "../api.js";
import { button, fill, grouped, h } from "../dom.js";
import { iconButton } from "../icons.js";
import { oncePerFrame } from "../paint.js";
import { tally } from "../shapes.js";
import { Bulk } from "./bulk.js";
import { Card } from "./card.js";
import { filterControls } from "./filters.js";

/** @import { Editor } from "../editor.js" */
/** @import { Filters, Photo, QueuePage, QueuedPhoto } from "../protocol.js" */
/** @import { Around } from "../walk.js" */

const PAGE_SIZE = 50;
const NONE_PASSES = "No photo fits these filters.";
/** @type {Record<string, string>} */
const WHEN_EMPTY = {
  worth: "No unfinished photo fits. This order needs a model's predictions.",
  disagreement: "No done photo fits. This order compares done photos with a model's predictions.",
};

export class Queue {
  #editor;
  #bulk;
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #offset = 0;
  #asked = 0;
  #revision = 0;
  /** @type {Filters["order"]} */
  #order = "capture";
  // What to do once the queue or the neighbours are known.
  #hasNewFilters = false;
  #followsPhoto = false;
  #list = h("div", { class: "cards scrolls" });
  #range = h("span", { class: "grow faint clip" });
  #back = iconButton("previous", "Previous page", () => this.#turnTo(this.#offset - PAGE_SIZE));
  #forth = iconButton("next", "Next page", () => this.#turnTo(this.#offset + PAGE_SIZE));
  #offer;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#bulk = new Bulk(editor);
    const start = button("Start on 20 varied photos", () =>
      editor.walk.setFilters({ ...editor.filters, order: "varied" }),
    );
    this.#offer = h(
      "div",
      { class: "offer", hidden: true },
      "No labels yet. A few unlike photos teach the model most.",
      start,
    );
    const footer = h("footer", { class: "row" }, this.#range, this.#back, this.#forth);
    this.element = h(
      "nav",
      { class: "queue", "aria-label": "Queue" },
      filterControls(editor),
      this.#offer,
      this.#list,
      this.#bulk.element,
      footer,
    );
    this.#listen(editor);
  }

  /** @param {Editor} editor */
  #listen(editor) {
    editor.on("pulse", ({ pulse, changed }) => {
      if (!pulse || !changed("revision", "photos", "last_prediction", "model", "classes")) return;
      this.#revision = pulse.revision;
      this.#load();
    });
    editor.on("opened", () => {
      this.#followsPhoto = true;
      this.#markOpen();
    });
    editor.on("settled", () => this.#scrollToOpen());
    editor.on("photo", () => this.#describeOpen());
    editor.walk.on("filters", () => {
      this.#hasNewFilters = true;
      this.#turnTo(0, { resort: true });
    });
    editor.walk.on("around", () => this.#follow(editor.walk.around));
    this.#bulk.on("change", () => {
      this.element.classList.toggle("ticking", this.#bulk.count > 0);
      for (const [id, card] of this.#cards) card.tick.checked = this.#bulk.has(id);
    });
    this.#list.addEventListener("scroll", this.#wishThumbnails);
    new ResizeObserver(this.#wishThumbnails).observe(this.#list);
  }

  /** @param {Around} around */
  async #follow({ position = null }) {
    if (!this.#followsPhoto || position === null) return;
    this.#followsPhoto = false;
    const offset = position - (position % PAGE_SIZE);
    if (offset !== this.#offset) await this.#turnTo(offset);
    this.#scrollToOpen();
  }

  /** @param {number} offset @param {{ resort: boolean }} [options] */
  #turnTo(offset, options) {
    this.#offset = offset;
    this.#list.scrollTop = 0;
    return this.#load(options);
  }

  /** @returns {Promise<void>} */
  async #load({ resort = false } = {}) {
    const [editor, ticket, revision] = [this.#editor, ++this.#asked, this.#revision];
    // The banner tells of a server that is away, and the pulse of its return.
    const queue = await get("/queue", {
      ...editor.filters,
      offset: this.#offset,
      limit: PAGE_SIZE,
      resort,
    }).catch(() => null);
    if (!queue || ticket !== this.#asked) return;
    if (this.#offset && !queue.photos.length) return this.#turnTo(0);
    this.#show(queue);
    this.#bulk.follow({ ...queue, revision });
    if (queue.pending) return this.#load();
    await this.#keepPhotoInQueue(queue.photos[0]);
  }

  /**
   * New filters keep the open photo if it passes them. A new ranking starts from its top.
   * @param {Photo | undefined} first
   */
  async #keepPhotoInQueue(first) {
    const editor = this.#editor;
    const { walk, filters } = editor;
    const isNew = this.#hasNewFilters;
    const isRanked = filters.order !== this.#order && filters.order !== "capture";
    this.#hasNewFilters = false;
    this.#order = filters.order;
    this.#followsPhoto ||= isNew && !isRanked;
    await walk.look();
    const isOutside = !editor.photoId || isRanked || (isNew && walk.around.position === null);
    if (first && isOutside && filters === editor.filters) await editor.open(first.id);
  }

  /** @param {QueuePage} queue */
  #show({ photos, total, pending, starters }) {
    const { order = "capture" } = this.#editor.filters;
    this.#showCards(photos);
    if (!photos.length && !pending) {
      fill(this.#list, h("p", { class: "nothing" }, WHEN_EMPTY[order] ?? NONE_PASSES));
    }
    const [from, to] = [this.#offset + 1, this.#offset + photos.length];
    const range = total ? `${grouped(from)}–${grouped(to)} of ${grouped(total)}` : "";
    this.#range.textContent = pending ? `Sorting, ${grouped(pending)} to go…` : range;
    this.#back.disabled = !this.#offset;
    this.#forth.disabled = to >= total;
    this.#offer.hidden = !starters || order === "varied";
  }

  /**
   * Cards that stay keep their elements, and so their thumbnails and the focus.
   * @param {QueuedPhoto[]} photos
   */
  #showCards(photos) {
    const before = this.#cards;
    /** @param {number} photoId @param {boolean} wholeRange */
    const onTick = (photoId, wholeRange) => this.#bulk.toggle(photoId, wholeRange);
    const cards = photos.map((photo) => before.get(photo.id) ?? new Card(photo, onTick));
    for (const [i, card] of cards.entries()) card.describe(photos[i]);
    this.#cards = new Map(cards.map((card) => [card.photo.id, card]));
    if (String([...this.#cards.keys()]) !== String([...before.keys()])) {
      this.#list.replaceChildren(...cards.map(({ element }) => element));
    }
    if (!before.size) this.#scrollToOpen();
    this.#markOpen();
    this.#describeOpen();
    this.#wishThumbnails();
  }

  #markOpen() {
    for (const [id, card] of this.#cards) {
      card.link.ariaCurrent = String(id === this.#editor.photoId);
    }
  }

  #scrollToOpen() {
    const { photoId } = this.#editor;
    if (photoId) this.#cards.get(photoId)?.element.scrollIntoView({ block: "nearest" });
  }

  /** The open photo's card shows an edit at once, and not at the next pulse. */
  #describeOpen() {
    const { photo, shapes } = this.#editor;
    if (!photo) return;
    const counts = { box: photo.boxes.length, ...Object.fromEntries(tally(shapes)) };
    this.#cards.get(photo.id)?.describe({ status: photo.status, counts });
  }

  /** Each may cost a decode, so only those in sight. */
  #wishThumbnails = oncePerFrame(() => {
    const { top, bottom } = this.#list.getBoundingClientRect();
    const inSight = [...this.#cards.values()].filter(({ element }) => {
      const place = element.getBoundingClientRect();
      return place.bottom > top && place.top < bottom;
    });
    wishCards(this.#editor, inSight);
  });
}
