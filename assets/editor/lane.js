/**
 * Pictures fetched before they are needed, into the browser's cache.
 *
 * They go one at a time, so that the photo on screen always finds a free connection and a free
 * decoder.
 */

/** @typedef {{ url: string, arrived?: () => void }} Wish */

const MOST_REMEMBERED = 5000;

export class Lane {
  /** @type {(Wish[] | undefined)[]} */
  #wishes = [];
  /** @type {Set<string>} */
  #fetched = new Set();
  #fetch;
  #isClear;
  #running = false;

  /**
   * Nothing starts unless `isClear()`; call `run` when that may have changed.
   * @param {(url: string) => Promise<unknown>} fetch @param {() => boolean} isClear
   */
  constructor(fetch, isClear) {
    this.#fetch = fetch;
    this.#isClear = isClear;
  }

  /**
   * Replace the wishes of this rank. Lower ranks go first.
   * @param {number} rank @param {Wish[]} wishes
   */
  wish(rank, wishes) {
    this.#wishes[rank] = wishes.filter((wish) => {
      if (!this.#fetched.has(wish.url)) return true;
      wish.arrived?.();
      return false;
    });
    this.run();
  }

  async run() {
    if (this.#running) return;
    this.#running = true;
    while (this.#isClear()) {
      const wish = this.#next();
      if (!wish) break;
      // A picture that fails is asked for again when it is really needed, and explained then.
      await this.#fulfil(wish).catch(() => {});
    }
    this.#running = false;
  }

  /** @param {Wish} wish */
  async #fulfil({ url, arrived }) {
    if (!this.#fetched.has(url)) await this.#fetch(url);
    if (this.#fetched.size >= MOST_REMEMBERED) this.#fetched.clear();
    this.#fetched.add(url);
    arrived?.();
  }

  #next() {
    return this.#wishes.find((wishes) => wishes?.length)?.shift();
  }
}
