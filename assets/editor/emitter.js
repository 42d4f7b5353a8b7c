/**
 * Named events with plain listeners.
 * @template {Record<string, unknown[]>} Events By name, what the listeners are given.
 */
export class Emitter {
  /** @type {{ [Name in keyof Events]?: ((...detail: Events[Name]) => unknown)[] }} */
  #listeners = {};

  /**
   * @template {keyof Events} Name
   * @param {Name | Name[]} names @param {(...detail: Events[Name]) => unknown} listener
   */
  on(names, listener) {
    for (const name of Array.isArray(names) ? names : [names]) {
      this.#listeners[name] = [...(this.#listeners[name] ?? []), listener];
    }
  }

  /** @template {keyof Events} Name @param {Name} name @param {Events[Name]} detail */
  emit(name, ...detail) {
    for (const listener of this.#listeners[name] ?? []) listener(...detail);
  }
}
