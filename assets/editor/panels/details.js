/** The right column: minimap, model, boxes or history, and the photo's status. */

import { button, fill, h } from "../dom.js";
import { isFinished } from "../shapes.js";
import { finishAndGoOn, nextStatus, returnWithNote, setStatus } from "../statuses.js";
import { historyPanel } from "./history.js";
import { minimap } from "./minimap.js";
import { modelPanel } from "./model.js";
import { shapeList } from "./shapelist.js";

/** @import { Decisions } from "../decisions.js" */
/** @import { Editor } from "../editor.js" */
/** @import { PhotoState } from "../protocol.js" */

/** @param {Editor} editor @param {Decisions} decisions */
export function details(editor, decisions) {
  return h(
    "aside",
    { class: "details", "aria-label": "Boxes and details" },
    minimap(editor),
    modelPanel(editor),
    sections(editor, shapeList(editor, decisions), historyPanel(editor)),
    editor.panels,
    h("div", { class: "verdict" }, statusControls(editor), authorField(editor)),
  );
}

/**
 * @param {Editor} editor @param {HTMLElement} list @param {ReturnType<typeof historyPanel>} history
 */
function sections(editor, list, history) {
  /** @param {boolean} showsHistory */
  const choose = (showsHistory) => {
    [list.hidden, history.element.hidden] = [showsHistory, !showsHistory];
    boxesTab.ariaPressed = String(!showsHistory);
    historyTab.ariaPressed = String(showsHistory);
    history.load();
  };
  const boxesTab = h("button", { onclick: () => choose(false) }, "Boxes");
  const historyTab = h("button", { onclick: () => choose(true) }, "History");
  /** @returns {void} */
  const onchange = () => editor.setShown({ showsRejected: tick.checked });
  const tick = h("input", { type: "checkbox", onchange });
  const count = h("span");
  const rejected = h(
    "label",
    { class: "row faint", title: "Show rejected predictions" },
    tick,
    count,
  );
  editor.on("photo", (photo) => {
    boxesTab.textContent = `Boxes ${photo?.boxes.length || ""}`;
    count.textContent = `${photo?.rejections.length} rejected`;
    rejected.hidden = !photo?.rejections.length;
  });
  choose(false);
  rejected.hidden = true;
  return [
    h("div", { class: "sections row" }, boxesTab, historyTab, rejected),
    list,
    history.element,
  ];
}

/** @param {Editor} editor */
function statusControls(editor) {
  const remarks = h("div", { hidden: true });
  const finish = button("", () => finishAndGoOn(editor), { class: "primary" });
  const sendBack = button("Return", () => returnWithNote(editor), {
    title: "Return with a note (Z)",
  });
  const reopen = button("Reopen", () => setStatus(editor, "started"), {
    title: "Mark it as not done",
  });
  editor.on("shapes", () => {
    const { photo, shapes } = editor;
    finish.disabled = sendBack.disabled = reopen.disabled = !photo;
    if (!photo) return;
    const done = shapes.some(({ rejectionId }) => !rejectionId) ? "Done" : "Done: nothing here";
    const next = nextStatus(photo);
    fill(finish, next ? { done, approved: "Approve" }[next] : "Next", h("kbd", {}, "Enter"));
    sendBack.hidden = reopen.hidden = !isFinished(photo);
    remarks.hidden = !fill(remarks, remarksOn(editor, photo)).childElementCount;
  });
  sendBack.hidden = reopen.hidden = true;
  return [remarks, h("div", { class: "row" }, finish, sendBack, reopen)];
}

/** @param {Editor} editor @param {PhotoState} photo */
function remarksOn(editor, { status, reviewer, note, unlabelled_classes }) {
  const late = unlabelled_classes.map((id) => editor.classOf(id).name).join(", ");
  return [
    status === "returned" &&
      h("p", { class: "note" }, h("b", {}, `Returned by ${reviewer ?? editor.author}: `), note),
    reviewer &&
      isFinished({ status }) &&
      h(
        "div",
        { class: "faint clip" },
        `${status === "done" ? "Done" : "Approved"} by ${reviewer}`,
      ),
    late && h("div", { class: "faint clip", title: late }, `Not yet searched for: ${late}`),
  ].filter(Boolean);
}

/** @param {Editor} editor */
function authorField(editor) {
  const onchange = () => {
    field.value = editor.author = field.value.trim() || editor.identity.author;
    editor.remember("author", editor.author);
  };
  const field = h("input", {
    class: "ls-input grow",
    value: editor.author,
    maxlength: 100,
    disabled: editor.identity.signed_in,
    onchange,
  });
  return h("label", { class: "row faint" }, "Reviewer", field);
}
