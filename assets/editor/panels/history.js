/** Who changed what on the open photo, with a way back to any earlier state. */

import { get } from "../api.js";
import { button, fill, h, showFailure } from "../dom.js";
import { boxKey } from "../shapes.js";

/** @import { Child } from "../dom.js" */
/** @import { Editor } from "../editor.js" */
/** @import { Edit, EditPath, HistoryEntry } from "../protocol.js" */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * It asks the server only while `element` shows; call `load` on showing it.
 * @param {Editor} editor
 */
export function historyPanel(editor) {
  const element = h("div", { class: "history scrolls", hidden: true });
  let asked = 0;

  async function load() {
    const [{ photo }, ticket] = [editor, ++asked];
    if (!photo) return fill(element);
    if (element.hidden || editor.outbox.entries.length) return;
    const entries = await get(`/photos/${photo.id}/history`).catch(() => null);
    if (ticket !== asked || !entries) return;
    /** @param {EditPath} path @param {Edit} [body] */
    const send = (path, body) =>
      editor.send(path, { photo_id: photo.id, ...body }).catch(showFailure);
    /** @param {number} revision */
    const restore = (revision) =>
      button("Restore", () => send(`/photos/${photo.id}/restore`, { revision }), {
        class: "quiet",
        title: "Go back to how it was just after this",
      });
    /** @param {number} revision */
    const insist = (revision) =>
      button("Apply", () => send(`/edits/${revision}/insist`), {
        class: "quiet",
        title: "Make the refused change after all",
      });
    const lines = entries.map((entry, i) =>
      line(
        editor,
        entry,
        entry.refused ? insist(entry.revision) : i > 0 && restore(entry.revision),
      ),
    );
    const untouched = h(
      "div",
      { class: "entry row" },
      h("span", { class: "grow faint" }, "Before any edit"),
      restore(0),
    );
    fill(
      element,
      entries.length
        ? [lines, untouched]
        : h("p", { class: "nothing" }, "Nobody has changed this photo yet."),
    );
  }

  editor.on("photo", load);
  return { element, load };
}

/** @param {Editor} editor @param {HistoryEntry} entry @param {Child} control */
function line(editor, { author, action, at, note, undone, refused, box_ids }, control) {
  const aside = [WHEN.format(new Date(at)), undone && "undone", refused > 0 && "refused"];
  const onclick = () => editor.select(box_ids.map((id) => ({ key: boxKey(id) })));
  return h(
    "div",
    { class: "entry row" },
    h(
      "div",
      { class: "grow", onclick },
      h("div", {}, h("b", {}, author), ` ${action}`),
      note && h("q", {}, note),
      h("div", { class: "faint" }, aside.filter(Boolean).join(" · ")),
    ),
    control,
  );
}
