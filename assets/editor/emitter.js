/** Named events with plain listeners. */
export class Emitter {
  #listeners = new Map();

  /** `names` is one name, or several with spaces between. */
  on(names, listener) {
    for (const name of names.split(" ")) {
      this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    }
  }

  emit(name, detail) {
    for (const listener of this.#listeners.get(name) ?? []) listener(detail);
  }
}
