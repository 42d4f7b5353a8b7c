/** The editor's own keys, in the order in which the help lists them. */

import { drawInMiddle, duplicate, nudge, place, reclass, remove } from "./edits.js";
import { perAxis } from "./rectangles.js";
import { acceptAndGoOn, finishAndGoOn, returnWithNote } from "./statuses.js";
import { redo, undo } from "./undo.js";

/** @import { Decisions } from "./decisions.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Binding } from "./keys.js" */
/** @import { Pointer } from "./pointer.js" */
/** @import { Point } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */

/**
 * Unless it is for `always`, it needs an open photo.
 * @typedef {Omit<Binding, "group"> & { run: (chord: string) => unknown, always?: boolean }} Command
 */

/** @type {Record<string, Point>} */
const ARROWS = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] };
const DIGITS = [..."123456789"];
const LONG_NUDGE = 10;
const PAN_PIXELS = 80;
const ZOOM_STEP = 1.5;

/** @param {Editor} editor @param {Decisions} decisions @param {Pointer} pointer */
export function addCommands(editor, decisions, pointer) {
  const groups = {
    Photos: photoKeys(editor),
    Decide: decidingKeys(decisions),
    Boxes: [...boxKeys(editor, pointer), ...arrowKeys(editor)],
    Look: lookingKeys(editor),
  };
  for (const [group, bindings] of Object.entries(groups)) {
    for (const { run, always, ...binding } of bindings) {
      editor.addKey({ ...binding, group, run: (chord) => (always || editor.photo) && run(chord) });
    }
  }
}

/** @param {Editor} editor @returns {Command[]} */
function photoKeys(editor) {
  return [
    {
      keys: ["D"],
      label: "Next photo",
      always: true,
      repeats: true,
      run: () => editor.walk.step("next"),
    },
    {
      keys: ["A"],
      label: "Previous photo",
      always: true,
      repeats: true,
      run: () => editor.walk.step("previous"),
    },
    {
      keys: ["Enter"],
      label: "Done (or approve), and next",
      run: () => (editor.isDrawing ? drawInMiddle(editor) : finishAndGoOn(editor)),
    },
    {
      keys: ["Shift+Enter"],
      label: "Accept all, done, and next",
      run: () => acceptAndGoOn(editor),
    },
    { keys: ["Z"], label: "Return with a note", run: () => returnWithNote(editor) },
    { keys: ["Ctrl+Z"], label: "Undo", always: true, run: () => undo(editor) },
    {
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      shown: ["Ctrl+Shift+Z"],
      label: "Redo",
      always: true,
      run: () => redo(editor),
    },
  ];
}

/** @param {Decisions} decisions @returns {Command[]} */
function decidingKeys(decisions) {
  return [
    { keys: ["Tab"], label: "Next thing to decide", run: () => decisions.step(1) },
    { keys: ["Shift+Tab"], label: "Previous thing to decide", run: () => decisions.step(-1) },
    { keys: ["Y"], label: "Accept the prediction", run: () => decisions.accept() },
    { keys: ["X"], label: "Reject it, or take that back", run: () => decisions.reject() },
    { keys: ["Shift+Y"], label: "Accept all proposals shown", run: () => decisions.acceptAll() },
    { keys: ["E"], label: "Replace a box by its prediction", run: () => decisions.replace() },
  ];
}

/** @param {Editor} editor @param {Pointer} pointer @returns {Command[]} */
function boxKeys(editor, pointer) {
  /** @param {string} digit */
  const chooseClass = (digit) => {
    const chosen = editor.classes[Number(digit) - 1];
    if (chosen) reclass(editor, chosen.id);
  };
  const cancel = () => {
    if (editor.isDrawing) editor.setMode({ isDrawing: false });
    else if (editor.draft.size) pointer.cancel();
    else editor.select([]);
  };
  return [
    {
      keys: ["R", "W", "N"],
      label: "Draw a box, by dragging",
      run: () => editor.setMode({ isDrawing: true }),
    },
    { keys: ["Del", "Backspace"], label: "Delete", run: () => remove(editor) },
    { keys: DIGITS, shown: ["1–9"], label: "Class", run: chooseClass },
    { keys: ["Ctrl+D"], label: "Duplicate", run: () => duplicate(editor) },
    {
      keys: ["Ctrl+A"],
      label: "Select all boxes",
      run: () => editor.select(editor.shapes.filter(({ kind }) => kind === "box")),
    },
    { keys: ["Esc"], label: "Cancel, or select nothing", run: cancel },
  ];
}

/**
 * An arrow that is held down is one edit, saved on release or as soon as anything else happens.
 * @param {Editor} editor @returns {Command[]}
 */
function arrowKeys(editor) {
  /** @type {{ shapes: Shape[], base: number } | null} */
  let held = null;
  const release = () => {
    const nudged = held;
    held = null;
    if (nudged) place(editor, nudged.shapes, nudged.base);
  };
  /** @param {string} chord */
  const run = (chord) => {
    const way = ARROWS[chord.slice(-1)];
    const { viewer } = editor;
    if (!editor.selected.length) {
      return viewer.show(viewer.view?.panned(perAxis((i) => -way[i] * PAN_PIXELS)));
    }
    held ??= { shapes: editor.selected, base: editor.openPhoto.revision };
    const pixels = chord.includes("Shift") ? LONG_NUDGE : 1;
    nudge(editor, [way[0] * pixels, way[1] * pixels], chord.includes("Ctrl"));
  };
  /** @param {string[]} prefixes @param {string} shown @param {string} label */
  const binding = (prefixes, shown, label) => {
    const keys = prefixes.flatMap((prefix) => Object.keys(ARROWS).map((arrow) => prefix + arrow));
    return { keys, shown: [shown], label, run, release, repeats: true };
  };
  return [
    binding(["", "Shift+"], "Arrows", "Nudge by 1 px, with Shift 10"),
    binding(["Ctrl+", "Ctrl+Shift+"], "Ctrl+Arrows", "Resize likewise"),
  ];
}

/** @param {Editor} editor @returns {Command[]} */
function lookingKeys(editor) {
  const { viewer } = editor;
  /** @param {boolean} isPeeking */
  const peek = (isPeeking) => editor.setMode({ isPeeking });
  /** @param {string} chord */
  const zoom = (chord) =>
    viewer.show(viewer.view?.zoomed(chord === "-" ? 1 / ZOOM_STEP : ZOOM_STEP));
  return [
    { keys: ["F"], label: "Fit the photo", run: () => viewer.show(viewer.view?.fit) },
    { keys: ["+", "=", "-"], shown: ["+", "−"], label: "Zoom in, out", repeats: true, run: zoom },
    {
      keys: ["0"],
      label: "Native size",
      run: () => viewer.show(viewer.view?.zoomed(1 / viewer.view.scale)),
    },
    {
      keys: ["H"],
      label: "Hide boxes while held",
      run: () => peek(true),
      release: () => peek(false),
    },
  ];
}
