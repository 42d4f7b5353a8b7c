/** Under the photo: the keys that matter just now, the zoom, and whether all is saved. */

import { fill, h } from "../dom.js";
import { oncePerFrame } from "../paint.js";
import { proposalsOf } from "../shapes.js";

/** @import { Editor } from "../editor.js" */

const SAVE_LABELS = { saved: "Saved", saving: "Saving", failed: "Not saved" };

/** @param {Editor} editor */
export function statusbar(editor) {
  const hints = h("div", { class: "hints faint grow clip" });
  const zoom = h("span", { class: "faint", title: "Zoom" });
  const save = h("span", { class: "save faint", role: "status" }, SAVE_LABELS[editor.outbox.state]);
  const showHints = () => {
    fill(
      hints,
      hintsFor(editor).map(([key, text]) => h("span", {}, h("kbd", {}, key), text)),
    );
  };
  editor.on(["shapes", "selection", "mode"], oncePerFrame(showHints));
  editor.viewer.on("view", () => {
    const { view } = editor.viewer;
    const text = view ? `${Math.round(view.scale * 100)}%` : "";
    if (zoom.textContent !== text) zoom.textContent = text;
  });
  editor.outbox.on("change", () => (save.textContent = SAVE_LABELS[editor.outbox.state]));
  return h("div", { class: "statusbar row" }, hints, zoom, save);
}

/** @param {Editor} editor */
function hintsFor({ photo, shapes, selected, isDrawing }) {
  const [first] = selected;
  const next = ["Tab", "next"];
  if (!photo) return [];
  if (isDrawing) {
    return [
      ["Drag", "from corner to corner"],
      ["Enter", "box in the middle"],
      ["Esc", "cancel"],
    ];
  }
  if (first?.kind === "box") {
    return [
      ["Del", "delete"],
      ["Arrows", "nudge"],
      ["Ctrl+D", "duplicate"],
      ["1–9", "class"],
      next,
    ];
  }
  if (first?.rejectionId) {
    return [
      ["X", "take the rejection back"],
      ["Y", "accept"],
    ];
  }
  if (first?.boxId) {
    return [["Y", "replace its box"], ["X", "reject"], ["Ctrl+D", "add as another box"], next];
  }
  if (first) return [["Y", "accept"], ["X", "reject"], ["Drag", "adjust and accept"], next];
  const tab = shapes.some(({ undecided }) => undecided) ? "next to decide" : "next box";
  return [
    ...(shapes.length ? [["Tab", tab]] : []),
    ...(proposalsOf(shapes).length ? [["Shift+Y", "accept all"]] : []),
    ["R", "draw a box"],
    ["D", "next photo"],
    ["?", "all keys"],
  ];
}
