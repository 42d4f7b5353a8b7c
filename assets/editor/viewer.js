/** The view of the open photo. Its neighbours lie ready drawn behind it, so a step takes one frame. */

import { Emitter } from "./emitter.js";
import { required } from "./narrowing.js";
import { Sheet, tileUrl } from "./sheet.js";
import { View } from "./view.js";

/** @import { Photo } from "./protocol.js" */
/** @import { Size } from "./rectangles.js" */
/** @import { Sharpness } from "./sheet.js" */

// The open photo, the one before and the two after.
const MOST_SHEETS = 4;
// Photos that are only leafed past are not worth a decode.
const LEAFING_MS = 150;
const PATIENCE_MS = 500;

/** @typedef {{ view: [], sharpness: [Sharpness] }} ViewerEvents */

/**
 * Emits `view` when it moves, and `sharpness` when that or `failure` changes.
 * @extends {Emitter<ViewerEvents>}
 */
export class Viewer extends Emitter {
  /** @type {View | null} */
  view = null;
  /** @type {Sharpness} */
  sharpness = "loading";
  /** Why tiles failed, as a sentence. */
  failure = "";
  #element;
  /** @type {Size} */
  #port = [1, 1];
  /** By photo id, the one used last at the end. @type {Map<number, Sheet>} */
  #sheets = new Map();
  /** @type {Sheet | null} */
  #open = null;

  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.#element = element;
    new ResizeObserver(() => this.measure()).observe(element);
  }

  /** `view`, for what can only happen while a photo is open. */
  get openView() {
    return required(this.view);
  }

  /** Whether tiles for the screen are on their way. */
  get isBusy() {
    return Boolean(this.#open) && this.sharpness === "loading";
  }

  /** Resolves once the open photo has been painted, or has been waited for long enough. */
  async whenShown() {
    const deadline = performance.now() + PATIENCE_MS;
    do await new Promise(requestAnimationFrame);
    while (this.isBusy && performance.now() < deadline);
    await new Promise(requestAnimationFrame);
  }

  /** @param {Photo} photo */
  tileUrls(photo, view = this.#fitted(photo)) {
    return view.tiles(devicePixelRatio).map((tile) => tileUrl(photo, tile));
  }

  /** Draw a photo out of sight. @param {Photo} photo */
  prepare(photo, delay = 0) {
    const sheet = this.#sheets.get(photo.id) ?? this.#newSheet(photo, delay);
    this.#sheets.delete(photo.id);
    this.#sheets.set(photo.id, sheet);
    const spare = [...this.#sheets.values()].filter((other) => other !== this.#open);
    for (const other of spare.slice(0, 1 - MOST_SHEETS)) this.#discard(other);
    return sheet;
  }

  /** @param {Photo} photo */
  open(photo, { leafing = false } = {}) {
    this.#open = this.prepare(photo, leafing ? LEAFING_MS : 0);
    this.#open.element.classList.add("open");
    this.show(this.#fitted(photo));
  }

  close() {
    const [sheet, view] = [this.#open, this.view];
    this.#open = this.view = null;
    sheet?.element.classList.remove("open");
    // One that is still waiting for tiles would go on asking for them.
    if (view && sheet?.sharpness === "sharp") sheet.show(view.fit);
    else if (sheet) this.#discard(sheet);
    this.#report();
    this.emit("view");
  }

  /** @param {View | undefined} view */
  show(view) {
    if (!view || !this.#open) return;
    this.view = view;
    this.#open.show(view);
    this.emit("view");
    this.#report();
  }

  measure() {
    const { clientWidth, clientHeight } = this.#element;
    // Nothing has a size while another tab is showing.
    if (!clientWidth || !clientHeight) return;
    this.#port = [clientWidth, clientHeight];
    this.show(this.view?.resized(this.#port));
  }

  /** @param {Photo} photo */
  #fitted(photo) {
    return View.fitted([photo.width, photo.height], this.#port);
  }

  /** @param {Photo} photo @param {number} delay */
  #newSheet(photo, delay) {
    const sheet = new Sheet(this.#element, photo, this.#fitted(photo), delay);
    sheet.on("change", () => this.#report());
    return sheet;
  }

  /** @param {Sheet} sheet */
  #discard(sheet) {
    sheet.remove();
    this.#sheets = new Map([...this.#sheets].filter(([, other]) => other !== sheet));
  }

  #report() {
    const { sharpness = "loading", failure = "" } = this.#open ?? {};
    if (sharpness === this.sharpness && failure === this.failure) return;
    Object.assign(this, { sharpness, failure });
    this.emit("sharpness", sharpness);
  }
}
