/** The queue's search field, order and filters. */

import { get } from "../api.js";
import { choicesOf, fill, h, options } from "../dom.js";
import { iconButton } from "../icons.js";
import { entriesOf } from "../narrowing.js";
import { VERDICTS } from "../shapes.js";
import { STATUSES } from "../statuses.js";

/** @import { Choice } from "../dom.js" */
/** @import { Editor } from "../editor.js" */
/** @import { FilterName, LabelClass, Survey } from "../protocol.js" */

const TYPING_MS = 150;
/** @type {Choice[]} */
const ORDERS = [
  ["capture", "Capture order"],
  ["worth", "Most worth labelling"],
  ["disagreement", "Probable label errors"],
  ["varied", "Varied photos to start on"],
];
/** @param {string} value @param {string} text @returns {Choice} */
const choice = (value, text) => [value, text[0].toUpperCase() + text.slice(1)];
/** @type {Choice[]} */
const STATUS_CHOICES = [
  ["", "Any status"],
  ["unfinished", "Not done"],
  ...STATUSES.map((each) => choice(each, each)),
];
/** @type {Choice[]} */
const VERDICT_CHOICES = [
  ["", "Any verdict"],
  ...Object.entries(VERDICTS).map(([verdict, { many }]) => choice(verdict, many)),
];

/** @param {Editor} editor */
export function filterControls(editor) {
  const { walk } = editor;
  const apply = () => {
    const chosen = Object.entries(fields).map(([name, { value }]) => [name, value]);
    walk.setFilters(Object.fromEntries(chosen.filter(([, value]) => value)));
  };
  let typing = 0;
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(apply, TYPING_MS);
  };
  /** @param {string} label @param {Choice[]} [choices] */
  const select = (label, choices = []) =>
    h("select", { class: "ls-input", "aria-label": label, onchange: apply }, options(choices));
  const fields = {
    name: h("input", {
      class: "ls-input grow",
      type: "search",
      placeholder: "Find by name",
      maxlength: 300,
      oninput,
    }),
    order: select("Order", ORDERS),
    survey: select("Survey"),
    status: select("Status", STATUS_CHOICES),
    class_id: select("With class"),
    verdict: select("Verdict", VERDICT_CHOICES),
  };

  /**
   * A choice that has gone, such as a removed survey, stops filtering.
   * @param {FilterName} name @param {string} any @param {Survey[] | LabelClass[]} rows
   */
  const offer = (name, any, rows) => {
    fill(fields[name], options(choicesOf(any, rows), walk.filters[name]));
    if (walk.filters[name] && !fields[name].value) apply();
  };
  editor.on("classes", () => offer("class_id", "Any class", editor.classes));
  editor.on("pulse", ({ changed }) => {
    if (changed?.("photos")) {
      get("/surveys").then(
        (rows) => offer("survey", "All surveys", rows),
        () => {},
      );
    }
  });
  walk.on("filters", () => {
    for (const [name, field] of entriesOf(fields)) field.value = walk.filters[name] ?? "";
  });

  editor.addKey({
    keys: ["/"],
    label: "Find by name, or Tab on to any control",
    group: "Photos",
    run: () => fields.name.select(),
  });

  const { name, order, ...filters } = fields;
  const clear = iconButton("reject", "Clear the filters", () =>
    walk.setFilters({ order: "capture" }),
  );
  const showClear = () =>
    (clear.hidden = Object.keys(walk.filters).length < 2 && walk.filters.order === "capture");
  walk.on("filters", showClear);
  showClear();
  return h(
    "header",
    {},
    h("div", { class: "row" }, name, clear),
    h("div", { class: "pairs" }, Object.values(filters)),
    order,
  );
}
