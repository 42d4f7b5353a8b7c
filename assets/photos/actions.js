import { targetOf } from "../editor/narrowing.js";

/**
 * Tell the server which button of a panel was pressed, and keep the keyboard in the panel.
 * @param {HTMLElement} element @param {(name: string, data: object) => void} trigger
 */
export function attach(element, trigger) {
  let byKeyboard = false;
  element.addEventListener("click", (event) => {
    const button = targetOf(event).closest("button");
    if (!button) return;
    byKeyboard = event.detail === 0;
    trigger("click", { ...button.dataset });
  });
  new MutationObserver(() => {
    const next = element.querySelector("[data-next]");
    if (byKeyboard && next instanceof HTMLElement) next.focus();
    byKeyboard = false;
  }).observe(element, { childList: true, characterData: true, subtree: true });
}
