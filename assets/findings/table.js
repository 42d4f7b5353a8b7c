/** The buttons in the Findings tab's table, which the server draws. */

import { get } from "../editor/api.js";
import { showFailure } from "../editor/dom.js";
import { targetOf } from "../editor/narrowing.js";
import { showTab } from "../window/tabs.js";
import { editFinding } from "./finding-dialog.js";
import { connected } from "./index.js";

/** @import { Reply } from "../editor/protocol.js" */

/**
 * Triggers `click` to turn the page, and `submit` after an edit.
 * @param {{ element: HTMLElement, trigger: (name: string, data: object) => void }} component
 */
export function attach({ element, trigger }) {
  const page = () => Number(element.querySelector("[data-page]")?.getAttribute("data-page") ?? 0);
  element.addEventListener("click", async (event) => {
    const { turn, finding } = targetOf(event).dataset;
    if (turn) {
      trigger("click", { page: page() + Number(turn) });
      scrollTo(0, 0);
    }
    if (!finding) return;
    // Edits go through the editor, which exists only once its tab has been shown.
    if (!document.querySelector("#editor")) showTab("Review");
    const judge = await connected;
    const redraw = () => trigger("submit", { page: page() });
    /** @param {Reply} reply */
    const onSaved = (reply) => {
      redraw();
      judge.offerUndo(reply, redraw);
    };
    get(`/findings/${finding}`).then((found) => editFinding(judge, found, onSaved), showFailure);
  });
}
