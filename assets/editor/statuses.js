/** Marking the open photo done, approved or returned. */

import { h, openDialog, plural, toast } from "./dom.js";
import { isFinished } from "./shapes.js";

export const STATUSES = ["new", "started", "done", "approved", "returned"];

export function statusChip(status) {
  return h("span", { class: `ls-chip ${status}` }, status);
}

export function setStatus(editor, status, note = "", photo = editor.photo) {
  editor.apply([{ op: "status", photo_id: photo.id, status, note, threshold: editor.threshold }], photo.revision);
}

/** A photo that was done before a class was added must be done again, for that class. */
export function nextStatus(photo) {
  if (!isFinished(photo) || photo.unlabelled_classes.length) return "done";
  return photo.status === "done" ? "approved" : null;
}

export function finishAndGoOn(editor) {
  const status = nextStatus(editor.photo);
  if (status) {
    warnOfUndecided(editor);
    setStatus(editor, status);
  }
  return editor.walk.step("next");
}

export function returnWithNote(editor) {
  const { photo } = editor;
  askForNote(`Return ${photo.name}`, (note) => {
    setStatus(editor, "returned", note, photo);
    editor.walk.step("next");
  });
}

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
      note.form.requestSubmit();
    },
  });
  const actions = [{ label: "Cancel" }, { label: "Return", primary: true, run: () => onNote(note.value.trim()) }];
  openDialog({ title, body: note, actions });
}

function warnOfUndecided(editor) {
  const { photo, shapes } = editor;
  const count = shapes.filter(({ undecided, verdict }) => undecided && verdict === "proposal").length;
  if (!count) return;
  toast(`${photo.name}: ${plural(count, "proposal")} undecided, so left out of training and scores.`, {
    tone: "warn",
    action: { label: "Go back", run: () => editor.open(photo.id) },
  });
}
