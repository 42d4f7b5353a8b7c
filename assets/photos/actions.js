/** Tell the server which button of a panel was pressed, and keep the keyboard in the panel. */
export function attach(element, trigger) {
  let byKeyboard = false;
  element.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    byKeyboard = event.detail === 0;
    trigger("click", { ...button.dataset });
  });
  new MutationObserver(() => {
    if (byKeyboard) element.querySelector("[data-next]")?.focus();
    byKeyboard = false;
  }).observe(element, { childList: true, characterData: true, subtree: true });
}
