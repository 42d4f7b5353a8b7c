/** What the type checker cannot see for itself. */

/** For what must be there by now. @template T @param {T | null | undefined} value */
export function required(value) {
  if (value === null || value === undefined) throw new TypeError("A required value is missing.");
  return value;
}

/** `Object.entries` that keeps the keys' type. @template {object} T @param {T} table */
export function entriesOf(table) {
  return /** @type {[keyof T, T[keyof T]][]} */ (Object.entries(table));
}

/** The element that a key or the pointer was on. @param {Event} event */
export function targetOf({ target }) {
  return /** @type {HTMLElement} */ (target);
}
