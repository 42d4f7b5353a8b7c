/** The buttons in the Findings tab's table, which the server draws. */

import { get } from "../editor/api.js";
import { showFailure } from "../editor/dom.js";
import { showTab } from "../window/tabs.js";
import { editFinding } from "./finding-dialog.js";
import { connected } from "./index.js";

/** Triggers `click` to turn the page, and `submit` after an edit. */
export function attach({ element, trigger }) {
  const page = () => Number(element.querySelector("[data-page]")?.dataset.page ?? 0);
  element.addEventListener("click", async ({ target }) => {
    const { turn, finding } = target.dataset;
    if (turn) {
      trigger("click", { page: page() + Number(turn) });
      scrollTo(0, 0);
    }
    if (!finding) return;
    // Edits go through the editor, which exists only once its tab has been shown.
    if (!document.querySelector("#editor")) showTab("Review");
    const judge = await connected;
    const redraw = () => trigger("submit", { page: page() });
    const onSaved = (reply) => {
      redraw();
      judge.offerUndo(reply, redraw);
    };
    get(`/findings/${finding}`).then((found) => editFinding(judge, found, onSaved), showFailure);
  });
}
