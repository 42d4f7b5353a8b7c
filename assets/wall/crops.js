/**
 * Loads the pictures of tiles that are on screen.
 *
 * A crop may cost the decode of a whole photo. So one photo's crops go together, and only a few
 * photos at a time, which leaves connections free for edits.
 */

import { required } from "../editor/narrowing.js";

const PHOTOS_AT_ONCE = 3;

export class CropLoader {
  /** @type {Map<Element, { image: HTMLImageElement, photoId: number, address: string }>} */
  #waiting = new Map();
  /** @type {Set<Element>} */
  #visible = new Set();
  #running = 0;
  #observer;

  /** @param {HTMLElement} scroller */
  constructor(scroller) {
    /** @param {IntersectionObserverEntry[]} crossings */
    const onCrossing = (crossings) => {
      for (const { target, isIntersecting } of crossings) {
        if (isIntersecting && this.#waiting.has(target)) this.#visible.add(target);
        else this.#visible.delete(target);
      }
      this.#pump();
    };
    this.#observer = new IntersectionObserver(onCrossing, { root: scroller, rootMargin: "200px" });
  }

  /** @param {HTMLImageElement} image @param {number} photoId @param {string} address */
  add(image, photoId, address) {
    this.#waiting.set(image, { image, photoId, address });
    this.#observer.observe(image);
  }

  /** @param {HTMLImageElement} image */
  drop(image) {
    this.#waiting.delete(image);
    this.#visible.delete(image);
    this.#observer.unobserve(image);
  }

  async #pump() {
    while (this.#running < PHOTOS_AT_ONCE && this.#visible.size) {
      const [first] = this.#visible;
      this.#running++;
      this.#loadPhoto(required(this.#waiting.get(first)).photoId).then(() => {
        this.#running--;
        this.#pump();
      });
    }
  }

  /** @param {number} photoId */
  async #loadPhoto(photoId) {
    const wanted = [...this.#waiting.values()].filter((crop) => crop.photoId === photoId);
    for (const { image } of wanted) this.drop(image);
    for (const { image, address } of wanted) {
      if (!image.isConnected) continue;
      image.src = address;
      await image.decode().catch(() => image.classList.add("unreadable"));
    }
  }
}
