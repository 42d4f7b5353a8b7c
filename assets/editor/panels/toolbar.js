/** The row of buttons above the photo. */

import { button, fill, h, options, showFailure } from "../dom.js";
import { reclass } from "../edits.js";
import { icon, iconButton } from "../icons.js";
import { photoLink } from "../links.js";
import { statusChip } from "../statuses.js";
import { redo, undo } from "../undo.js";

/** @import { Editor } from "../editor.js" */

/** @param {Editor} editor @param {{ toggleLight: () => void, showHelp: () => void }} actions */
export function toolbar(editor, { toggleLight, showHelp }) {
  const { walk, viewer } = editor;
  return h(
    "div",
    { class: "toolbar row", role: "toolbar" },
    iconButton("previous", "Previous photo (A)", () => walk.step("previous")),
    iconButton("next", "Next photo (D)", () => walk.step("next")),
    title(editor),
    drawButton(editor),
    classChoice(editor),
    h("hr"),
    iconButton("undo", "Undo (Ctrl+Z)", () => undo(editor).catch(showFailure)),
    iconButton("redo", "Redo (Ctrl+Shift+Z)", () => redo(editor).catch(showFailure)),
    h("hr"),
    iconButton("fit", "Fit the photo (F)", () => viewer.show(viewer.view?.fit)),
    iconButton("light", "Brightness and contrast (I)", toggleLight),
    h("hr"),
    editor.tools,
    iconButton("help", "Keys (?)", showHelp),
  );
}

/** @param {Editor} editor */
function title(editor) {
  const element = h("div", { class: "title row grow" });
  editor.on("photo", (photo) => {
    if (!photo) return fill(element);
    const about = [
      photo.name,
      `${photo.width} × ${photo.height}`,
      photo.taken_at?.replace("T", " "),
    ];
    const link = h(
      "a",
      { class: "name clip", href: photoLink(photo.id), title: about.filter(Boolean).join("\n") },
      photo.name,
    );
    fill(element, link, statusChip(photo.status));
  });
  return element;
}

/** @param {Editor} editor */
function drawButton(editor) {
  const toggle = () => editor.setMode({ isDrawing: !editor.isDrawing });
  const element = button([icon("draw"), "Draw"], toggle, {
    class: "quiet",
    title: "Draw a box (R, W or N)",
  });
  editor.on(["mode", "opening"], () => (element.ariaPressed = String(editor.isDrawing)));
  return element;
}

/** The class of the selection, or else of the next box. @param {Editor} editor */
function classChoice(editor) {
  /** @returns {void} */
  const onchange = () => reclass(editor, Number(select.value));
  const select = h("select", {
    class: "ls-input",
    onchange,
    title: "Class (1 to 9)",
    "aria-label": "Class",
  });
  const showChosen = () =>
    (select.value = String((!editor.isDrawing && editor.selected[0]?.classId) || editor.classId));
  editor.on("classes", () => {
    fill(
      select,
      options(editor.classes.map(({ id, name }, i) => [id, i < 9 ? `${i + 1} · ${name}` : name])),
    );
  });
  editor.on(["shapes", "selection", "mode"], showChosen);
  return select;
}
