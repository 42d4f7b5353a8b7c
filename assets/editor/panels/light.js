/** Brightness and contrast. They change only the view, never the photo or what a model sees. */

import { button, h } from "../dom.js";

/** `toggle` shows or hides `element`. @param {HTMLElement} pixels */
export function lightControls(pixels) {
  const slider = () =>
    h("input", { type: "range", min: -1, max: 2, step: 0.05, value: 0, oninput: apply });
  const [brightness, contrast] = [slider(), slider()];

  function apply() {
    const [brighter, harder] = [brightness, contrast].map(({ value }) => 2 ** Number(value));
    pixels.style.filter =
      brighter === 1 && harder === 1 ? "" : `brightness(${brighter}) contrast(${harder})`;
  }

  function reset() {
    brightness.value = contrast.value = "0";
    apply();
  }

  const element = h(
    "div",
    { class: "light", hidden: true },
    h("label", {}, "Brightness", brightness),
    h("label", {}, "Contrast", contrast),
    button("Reset", reset),
    h("span", { class: "faint" }, "Changes only your view"),
  );
  return { element, toggle: () => (element.hidden = !element.hidden) };
}
