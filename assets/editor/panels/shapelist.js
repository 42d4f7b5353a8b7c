/** The open photo's boxes and predictions. Only the rows in sight exist, as there may be thousands. */

import { fill, h } from "../dom.js";
import { remove } from "../edits.js";
import { iconButton } from "../icons.js";
import { targetOf } from "../narrowing.js";
import { oncePerFrame } from "../paint.js";
import { clamp, sides } from "../rectangles.js";
import { isShown, VERDICTS } from "../shapes.js";

/** @import { Decisions } from "../decisions.js" */
/** @import { Editor } from "../editor.js" */
/** @import { Shape } from "../shapes.js" */

const ROW_HEIGHT = 28;

/** @param {Editor} editor @param {Decisions} decisions */
export function shapeList(editor, decisions) {
  const rows = h("div", { role: "listbox", "aria-label": "Boxes and predictions" });
  const element = h("div", { class: "shapes scrolls" }, rows);
  /** @type {Shape[]} */
  let listed = [];

  const render = oncePerFrame(() => {
    const first = Math.floor(element.scrollTop / ROW_HEIGHT);
    const inSight = listed.slice(first, first + Math.ceil(element.clientHeight / ROW_HEIGHT) + 1);
    const nothing =
      editor.photo && h("p", { class: "nothing" }, "No boxes. Press R and drag to draw one.");
    fill(
      rows,
      listed.length ? inSight.map((shape, i) => row(editor, decisions, shape, first + i)) : nothing,
    );
  });
  editor.on("shapes", () => {
    const predictions = editor.shapes.filter(({ kind }) => kind === "prediction");
    listed = [
      ...predictions.filter(({ undecided }) => undecided),
      ...editor.shapes.filter(({ kind }) => kind === "box"),
      ...predictions.filter(({ rejectionId }) => rejectionId),
    ];
    rows.style.height = `${listed.length * ROW_HEIGHT}px`;
    render();
  });
  editor.on("selection", () => {
    const top = listed.findIndex(({ key }) => editor.selection.has(key)) * ROW_HEIGHT;
    if (top >= 0) {
      element.scrollTop = clamp(element.scrollTop, top + ROW_HEIGHT - element.clientHeight, top);
    }
    render();
  });
  element.addEventListener("scroll", render);
  new ResizeObserver(render).observe(element);
  return element;
}

/**
 * @param {Editor} editor @param {Decisions} decisions @param {Shape} shape @param {number} index
 */
function row(editor, decisions, shape, index) {
  const isSelected = editor.selection.has(shape.key);
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (targetOf(event).closest("button")) return;
    if (!(event.shiftKey || event.ctrlKey || event.metaKey)) return decisions.goTo(shape);
    editor.select(
      isSelected
        ? editor.selected.filter(({ key }) => key !== shape.key)
        : [...editor.selected, shape],
    );
  };
  const { name } = editor.classOf(shape.classId);
  const badge = shape.kind === "box" && editor.badges.get(shape.id);
  const verdict =
    !shape.rejectionId &&
    shape.verdict !== "proposal" &&
    isShown(shape.verdict) &&
    VERDICTS[shape.verdict];
  return h(
    "div",
    {
      class: `shape row ${shape.kind}${shape.ignored || shape.rejectionId ? " aside" : ""}`,
      style: `top: ${index * ROW_HEIGHT}px`,
      role: "option",
      "aria-selected": String(isSelected),
      title: `${name}, ${sides(shape.xyxy).map(Math.round).join(" × ")} px`,
      onclick,
    },
    h("span", { class: "mark" }),
    h("span", { class: "grow clip" }, name),
    badge && h("span", { class: "ls-chip", style: `--tone: ${badge.colour}` }, badge.text),
    verdict &&
      h("span", { class: `ls-chip ${shape.verdict}`, title: verdict.meaning }, verdict.label),
    h("span", { class: "faint" }, shape.ignored ? "ignored" : shape.score?.toFixed(2)),
    actions(editor, decisions, shape),
  );
}

/** @param {Editor} editor @param {Decisions} decisions @param {Shape} shape */
function actions(editor, decisions, shape) {
  if (shape.kind === "box") {
    return iconButton("remove", "Delete (Del)", () => remove(editor, [shape]));
  }
  if (shape.rejectionId) {
    return iconButton("undo", "Take the rejection back (X)", () => decisions.reject([shape]));
  }
  return [
    iconButton("accept", shape.boxId ? "Replace its box (Y)" : "Accept (Y)", () =>
      decisions.accept([shape]),
    ),
    iconButton("reject", "Reject (X)", () => decisions.reject([shape])),
  ];
}
