/** The table of keys, which both the keyboard and the help read. */

import { showFailure } from "./dom.js";
import { targetOf } from "./narrowing.js";

/**
 * The help lists `shown` in place of `keys`.
 * @typedef {{
 *   keys: string[], shown?: string[], label: string, group: string,
 *   run?: (chord: string) => unknown, release?: () => void, repeats?: boolean,
 * }} Binding
 */

/** @type {Record<string, string>} */
const NAMES = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Delete: "Del",
  Escape: "Esc",
};
// What a focused control needs for itself.
const OF_CONTROLS = /^(Shift\+)?(Tab|←|→|↑|↓)$/;
const PRESSED_BY_ENTER = "button, a, select";
const FIELDS = "textarea, input:not([type=range], [type=checkbox], [type=radio])";

/** A key press as the table writes it, such as `Ctrl+Shift+Z`. @param {KeyboardEvent} event */
export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // By position where the layout gives no Latin letter (Cyrillic, Chinese) or digit (French).
  const [, digit, letter] = /^(?:Digit(\d)|Key([A-Z]))$/.exec(code) ?? [];
  const isForeign = key === "Process" || /^[^ -~]$/.test(key);
  const typed = key.length === 1 ? key.toUpperCase() : key;
  const name = ["?", "/"].includes(key)
    ? key
    : (NAMES[key] ?? digit ?? (isForeign && letter ? letter : typed));
  // Whether a digit or sign takes Shift depends on the layout.
  const isSign = /^[!-@]$/.test(name);
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift"];
  return [...held, name].filter(Boolean).join("+");
}

export class Keys {
  /** @type {Binding[]} */
  bindings = [];
  /** @type {Map<string, Binding>} */
  #held = new Map();

  /**
   * Keys work at once, without a click, whenever `root` shows and no dialog is open.
   * @param {HTMLElement} root @param {HTMLElement} home
   */
  constructor(root, home) {
    // Asked before a dialog sees the key: the Enter that closes one must not approve the photo.
    let isForDialog = false;
    const ask = () => (isForDialog = Boolean(document.querySelector("dialog:modal")));
    addEventListener("keydown", ask, { capture: true });
    addEventListener("keydown", (event) => {
      if (!root.offsetParent || isForDialog) return;
      // A dialog that has just closed keeps the focus for a frame.
      const target = targetOf(event).closest("dialog") ? home : targetOf(event);
      const inControl = target !== home && target !== document.body;
      if (inControl && event.key === "Escape") return home.focus();
      if (target.matches(FIELDS)) return;
      const chord = chordOf(event);
      const isTheirs =
        OF_CONTROLS.test(chord) || (chord === "Enter" && target.matches(PRESSED_BY_ENTER));
      if (!(inControl && isTheirs)) this.#press(chord, event);
    });
    addEventListener("keyup", (event) => this.#release(event.code));
    addEventListener("blur", () => this.#releaseAll());
    addEventListener("pointerdown", () => this.#releaseAll(), { capture: true });
  }

  /** @param {Binding} binding */
  add(binding) {
    this.bindings.push(binding);
  }

  /** @param {string} chord @param {KeyboardEvent} event */
  #press(chord, event) {
    const binding = this.bindings.find(({ keys }) => keys.includes(chord));
    if (!binding) return;
    event.preventDefault();
    // A key that sticks must not mark a hundred photos done.
    if (event.repeat && !binding.repeats) return;
    if (!binding.release) this.#releaseAll();
    else this.#held.set(event.code, binding);
    Promise.resolve(binding.run?.(chord)).catch(showFailure);
  }

  /** @param {string} code */
  #release(code) {
    this.#held.get(code)?.release?.();
    this.#held.delete(code);
  }

  #releaseAll() {
    for (const code of this.#held.keys()) this.#release(code);
  }
}
