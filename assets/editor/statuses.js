/** Marking the open photo done, approved or returned. */

import { h, openDialog, plural, toast } from "./dom.js";
import { acceptOp } from "./edits.js";
import { isFinished, proposalsOf } from "./shapes.js";

/** @import { Editor } from "./editor.js" */
/** @import { Photo, PhotoState, Status, StatusOp } from "./protocol.js" */

export const STATUSES = ["new", "started", "done", "approved", "returned"];

/** @param {Status} status */
export function statusChip(status) {
  return h("span", { class: `ls-chip ${status}` }, status);
}

/** @param {Editor} editor @param {Status} status */
export function setStatus(editor, status, note = "", photo = editor.openPhoto) {
  editor.apply([statusOp(editor, photo, status, note)], photo.revision);
}

/**
 * A photo that was done before a class was added must be done again, for that class.
 * @param {PhotoState} photo
 */
export function nextStatus(photo) {
  if (!isFinished(photo) || photo.unlabelled_classes.length) return "done";
  return photo.status === "done" ? "approved" : null;
}

/** @param {Editor} editor */
export function finishAndGoOn(editor) {
  const status = nextStatus(editor.openPhoto);
  if (status) {
    warnOfUndecided(editor);
    setStatus(editor, status);
  }
  return editor.walk.step("next");
}

/** One edit, so that one undo takes both back. @param {Editor} editor */
export function acceptAndGoOn(editor) {
  const accepts = proposalsOf(editor.shapes).map((proposal) => acceptOp(editor, proposal));
  if (!accepts.length) return finishAndGoOn(editor);
  editor.apply([...accepts, statusOp(editor, editor.openPhoto, "done")]);
  return editor.walk.step("next");
}

/** @param {Editor} editor */
export function returnWithNote(editor) {
  const photo = editor.openPhoto;
  askForNote(`Return ${photo.name}`, (note) => {
    setStatus(editor, "returned", note, photo);
    editor.walk.step("next");
  });
}

/** @param {string} title @param {(note: string) => void} onNote */
export function askForNote(title, onNote) {
  const note = h("textarea", {
    class: "ls-input",
    rows: 3,
    maxlength: 2000,
    required: true,
    placeholder: "What needs another look?",
    "aria-label": "Note",
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      note.form?.requestSubmit();
    },
  });
  const actions = [
    { label: "Cancel" },
    { label: "Return", primary: true, run: () => onNote(note.value.trim()) },
  ];
  openDialog({ title, body: note, actions });
}

/** @param {Editor} editor @param {Photo} photo @param {Status} status @returns {StatusOp} */
function statusOp({ threshold }, photo, status, note = "") {
  return { op: "status", photo_id: photo.id, status, note, threshold };
}

/** @param {Editor} editor */
function warnOfUndecided(editor) {
  const { openPhoto: photo, shapes } = editor;
  const count = proposalsOf(shapes).length;
  if (!count) return;
  toast(
    `${photo.name}: ${plural(count, "proposal")} undecided, so left out of training and scores.`,
    {
      tone: "warn",
      action: { label: "Go back", run: () => editor.open(photo.id) },
    },
  );
}
