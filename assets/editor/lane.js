/**
 * Pictures fetched before they are needed, into the browser's cache.
 *
 * They go one at a time, so that the photo on screen always finds a free connection and a free
 * decoder.
 */

const MOST_REMEMBERED = 5000;

export class Lane {
  #wishes = [];
  #fetched = new Set();
  #fetch;
  #isClear;
  #running = false;

  /** Nothing starts unless `isClear()`; call `run` when that may have changed. */
  constructor(fetch, isClear) {
    this.#fetch = fetch;
    this.#isClear = isClear;
  }

  /** Replace the wishes of this rank, each `{ url, arrived? }`. Lower ranks go first. */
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
    for (let wish; this.#isClear() && (wish = this.#next());) {
      // A picture that fails is asked for again when it is really needed, and explained then.
      await this.#fulfil(wish).catch(() => {});
    }
    this.#running = false;
  }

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
