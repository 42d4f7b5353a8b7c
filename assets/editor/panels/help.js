/** Every key, read from the table that the keyboard uses. */

import { h, openDialog } from "../dom.js";
import { VERDICTS } from "../shapes.js";

/** @import { Child } from "../dom.js" */
/** @import { Binding } from "../keys.js" */

const MOUSE = [
  ["Zoom", "wheel or pinch"],
  ["Pan", "drag the photo, or right-drag"],
  ["Move or resize", "drag a box or its edge"],
  ["Pick among overlapping", "click again"],
  ["Select several", "Shift+click, Shift+drag"],
];

/** @param {Binding[]} bindings */
export function showHelp(bindings) {
  /** @param {string} label @param {Child} how */
  const line = (label, how) => h("div", {}, h("span", {}, label), h("span", {}, how));
  /** @param {string} title @param {Child} lines */
  const section = (title, lines) => h("section", {}, h("h3", {}, title), lines);
  /** @param {Binding} binding */
  const keyLine = ({ label, keys, shown = keys }) =>
    line(
      label,
      shown.map((key) => h("kbd", {}, key)),
    );
  const body = h(
    "div",
    { class: "ls-help", tabindex: -1, autofocus: true },
    [...Map.groupBy(bindings, ({ group }) => group)].map(([group, alike]) =>
      section(group, alike.map(keyLine)),
    ),
    section(
      "Mouse",
      MOUSE.map(([label, how]) => line(label, how)),
    ),
    section(
      "Blue and solid is a box, red and dashed a prediction",
      Object.values(VERDICTS).map(({ label, meaning }) => line(meaning, label)),
    ),
  );
  const dialog = openDialog({ title: "Keys", body, wide: true });
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "?") return;
    event.stopPropagation();
    dialog.close();
  });
}
