/** The active model, its confidence slider, and how its predictions stand on this photo. */

import { fill, h, plural } from "../dom.js";
import { oncePerFrame } from "../paint.js";
import { tally, VERDICTS } from "../shapes.js";

/** @import { Editor } from "../editor.js" */
/** @import { ShownVerdict } from "../protocol.js" */

/** @param {Editor} editor */
export function modelPanel(editor) {
  /** @returns {void} */
  const oninput = () => editor.setShown({ threshold: slider.valueAsNumber });
  const slider = h("input", {
    type: "range",
    class: "grow",
    min: 0.05,
    max: 1,
    step: 0.01,
    oninput,
    "aria-label": "Confidence",
  });
  const [value, name] = [h("output"), h("div", { class: "faint clip" })];
  const control = h(
    "label",
    { class: "row", title: "Predictions less sure than this are hidden" },
    "Confidence",
    slider,
    value,
  );
  const counts = h("div", { class: "counts row" });
  let problem = "";

  const show = oncePerFrame(() => {
    const { photo, threshold, shapes } = editor;
    if (!photo) return fill(counts);
    control.hidden = !photo.model;
    name.textContent = name.title = photo.model
      ? `Model: ${photo.model.name}`
      : "No model yet: draw boxes, then retrain.";
    slider.min = String(Math.floor(photo.lowest_score * 100) / 100);
    slider.value = String(threshold);
    value.textContent = threshold.toFixed(2);
    const chips = tally(shapes).map(([verdict, count]) => verdictChip(verdict, count));
    const otherwise = photo.predicted ? "Nothing to decide" : problem || "Predicting…";
    fill(counts, chips.length ? chips : photo.model && h("span", { class: "faint" }, otherwise));
  });
  editor.on("shapes", show);
  editor.on("pulse", ({ pulse }) => {
    if (!pulse || problem === (pulse.problem ?? "")) return;
    problem = pulse.problem ?? "";
    show();
  });
  return h("div", { class: "model" }, name, control, counts);
}

/** @param {ShownVerdict} verdict @param {number} count */
function verdictChip(verdict, count) {
  const { label, many, meaning } = VERDICTS[verdict];
  return h("span", { class: `ls-chip ${verdict}`, title: meaning }, plural(count, label, many));
}
