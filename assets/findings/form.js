/** What a person says of a finding, as fields that the keyboard alone can fill. */

import { post } from "../editor/api.js";
import { button, fill, h, openDialog } from "../editor/dom.js";

export const SEVERITIES = { 1: "low", 2: "medium", 3: "high" };
const SEVERITY_KEYS = { L: 1, M: 2, H: 3 };
const STATES = ["open", "confirmed", "fixed", "dismissed"];

/** Gives `{ element, read() }`. The state is asked for only when `details` has one. */
export function detailsForm(details, judge) {
  const defects = h("div", { class: "choices defects" });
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
  const severities = Object.entries(SEVERITY_KEYS).map(([key, level]) => [
    level,
    SEVERITIES[level],
    key,
  ]);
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

  function onkeydown(event) {
    if (event.target === note && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      note.form.requestSubmit();
    }
    if (event.target.type !== "radio" || event.ctrlKey || event.metaKey) return;
    const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
    const radio = [...element.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key === key,
    );
    radio?.click();
    radio?.focus();
  }

  function read() {
    const chosen = (name) => element.querySelector(`[name=${name}]:checked`)?.value;
    const [defect, severity, state] = ["defect", "severity", "state"].map(chosen);
    return { defect, severity: Number(severity), state, place: place.value, note: note.value };
  }

  return { element, read };
}

function group(label, choices) {
  return h("div", { role: "radiogroup", "aria-label": label }, label, choices);
}

/** `choices` is a list of `[value, label, key]`. */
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
