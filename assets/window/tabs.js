/** Going to a tab. Alt+1 to Alt+6 work anywhere: in Review, Tab goes from box to box instead. */

import { chordOf } from "../editor/keys.js";
import { targetOf } from "../editor/narrowing.js";

const tabs = () =>
  [...document.querySelectorAll("#tabs > .tab-wrapper [role=tab]")].filter(
    (tab) => tab instanceof HTMLElement,
  );

/** @param {string} label */
export function showTab(label) {
  tabs()
    .find((tab) => tab.textContent.trim() === label)
    ?.click();
}

addEventListener("keydown", (event) => {
  const tab = tabs()[Number(/^Alt\+(\d)$/.exec(chordOf(event))?.[1]) - 1];
  // On a Mac these keys type signs, which a field must still get.
  const types = targetOf(event).matches("input, textarea") && !/^\d$/.test(event.key);
  if (!tab || types || document.querySelector("dialog:modal")) return;
  event.preventDefault();
  tab.focus();
  tab.click();
});
