/** Which places of a list are chosen, by the rules of a file manager. */

export class Selection {
  cursor = 0;
  /** @type {Set<number>} */
  #chosen = new Set();
  #anchor = 0;
  #length = 0;

  /**
   * For a list with new contents. The cursor stays, so that deciding one brings up the next.
   * @param {number} length
   */
  reset(length) {
    this.#chosen.clear();
    this.#length = length;
    this.moveTo(this.cursor);
  }

  /** @param {number} index */
  has(index) {
    return this.#chosen.has(index);
  }

  get size() {
    return this.#chosen.size;
  }

  /** What a key acts on: the chosen, or else the one under the cursor. */
  get targets() {
    if (this.size) return [...this.#chosen].sort((a, b) => a - b);
    return this.#length ? [this.cursor] : [];
  }

  /** @param {number} index */
  moveTo(index) {
    this.cursor = this.#anchor = this.#clamp(index);
  }

  /** @param {number} index */
  toggle(index) {
    this.moveTo(index);
    if (this.#length && !this.#chosen.delete(this.cursor)) this.#chosen.add(this.cursor);
  }

  /**
   * Choose all from the anchor to `index`, in place of the stretch chosen last from it.
   * @param {number} index
   */
  extendTo(index) {
    for (const each of this.#stretch()) this.#chosen.delete(each);
    this.cursor = this.#clamp(index);
    for (const each of this.#stretch()) this.#chosen.add(each);
  }

  chooseAll() {
    this.#chosen = new Set(Array(this.#length).keys());
  }

  *#stretch() {
    const last = Math.min(Math.max(this.#anchor, this.cursor), this.#length - 1);
    for (let index = Math.min(this.#anchor, this.cursor); index <= last; index++) yield index;
  }

  /** @param {number} index */
  #clamp(index) {
    return Math.max(Math.min(index, this.#length - 1), 0);
  }
}
