/** What a person says of a finding, as fields that the keyboard alone can fill. */

import { post } from "../editor/api.js";
import { button, fill, h, openDialog } from "../editor/dom.js";
import { targetOf } from "../editor/narrowing.js";

/** @import { Child } from "../editor/dom.js" */
/** @import { FindingDetails } from "../editor/protocol.js" */
/** @import { Judge } from "./judge.js" */

/** @typedef {[value: string | number, label: string, key?: string | number | false]} Radio */

/** @type {Record<number, string>} */
export const SEVERITIES = { 1: "low", 2: "medium", 3: "high" };
const SEVERITY_KEYS = { L: 1, M: 2, H: 3 };
const STATES = ["open", "confirmed", "fixed", "dismissed"];

/**
 * The state is asked for only when `details` has one.
 * @param {Partial<FindingDetails> & { severity: number }} details @param {Judge} judge
 */
export function detailsForm(details, judge) {
  const defects = h("div", { class: "choices defects" });
  /** @param {string} chosen */
  const showDefects = (chosen) => {
    const names = [...new Set([...judge.defectTypes, chosen])];
    fill(
      defects,
      radios(
        "defect",
        names.map((name, i) => [name, name, i < 9 && i + 1]),
        chosen,
      ),
    );
  };
  const editTypes = () => editDefectTypes(judge, () => showDefects(read().defect));
  /** @type {Radio[]} */
  const severities = Object.entries(SEVERITY_KEYS).map(([key, level]) => [
    level,
    SEVERITIES[level],
    key,
  ]);
  /** @type {Radio[]} */
  const states = STATES.map((state) => [state, state]);
  const place = h("input", { class: "ls-input", maxlength: 100, value: details.place });
  const note = h("textarea", { class: "ls-input", rows: 2, maxlength: 4000 }, details.note);
  const element = h(
    "div",
    { class: "finding-form", onkeydown },
    group("Defect", defects),
    group(
      "Severity",
      h("div", { class: "choices" }, radios("severity", severities, details.severity)),
    ),
    details.state &&
      group("State", h("div", { class: "choices" }, radios("state", states, details.state))),
    h("label", {}, "Mast or km", place),
    h("label", {}, "Note", note),
    button("Edit the list", editTypes, { class: "quiet edit-types" }),
  );
  showDefects(details.defect ?? judge.defectTypes[0]);

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.target === note && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      note.form?.requestSubmit();
    }
    if (!targetOf(event).matches("[type=radio]") || event.ctrlKey || event.metaKey) return;
    const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
    const radio = [...element.querySelectorAll("input")].find((each) => each.dataset.key === key);
    radio?.click();
    radio?.focus();
  }

  /** @returns {FindingDetails} */
  function read() {
    const checked = [...element.querySelectorAll("input")].filter((each) => each.checked);
    const [defect = "", severity, state] = ["defect", "severity", "state"].map(
      (name) => checked.find((each) => each.name === name)?.value,
    );
    return { defect, severity: Number(severity), state, place: place.value, note: note.value };
  }

  return { element, read };
}

/** @param {string} label @param {Child} choices */
function group(label, choices) {
  return h("div", { role: "radiogroup", "aria-label": label }, label, choices);
}

/** @param {string} name @param {Radio[]} choices @param {string | number} chosen */
function radios(name, choices, chosen) {
  return choices.map(([value, label, key]) => {
    const checked = value === chosen;
    const autofocus = checked && name === "defect";
    const radio = h("input", { type: "radio", name, value, checked, autofocus, "data-key": key });
    const kind = name === "severity" && label;
    return h(
      "label",
      { "data-kind": kind },
      radio,
      h("span", {}, label),
      key && h("kbd", {}, `${key}`),
    );
  });
}

/** @param {Judge} judge @param {() => void} onSaved */
function editDefectTypes(judge, onSaved) {
  const lines = judge.defectTypes.join("\n");
  const field = h(
    "textarea",
    { class: "ls-input wide-field", rows: 9, "aria-label": "Types" },
    lines,
  );
  const run = async () => {
    judge.defectTypes = await post("/defect-types", field.value.split("\n"));
    onSaved();
  };
  openDialog({
    title: "Defect types",
    body: [h("p", {}, "One a line. Findings already made keep their words."), field],
    actions: [{ label: "Save", primary: true, run }],
  });
}
