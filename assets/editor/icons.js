/** Line drawings on a 16 px grid, for buttons. */

import { button } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  draw: "M9 12H2V3h11v4M13 10v5M10.5 12.5h5",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M8 1v2M8 13v2M1 8h2M13 8h2M3 3l1.5 1.5M11.5 11.5 13 13M3 13l1.5-1.5M11.5 4.5 13 3",
  help: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M6.2 6.3a1.8 1.8 0 1 1 2.7 1.6c-.6.3-.9.6-.9 1.3M8 11.4v.1",
  accept: "m3 8.5 3.5 3.5L13 4.5",
  reject: "m4 4 8 8M12 4l-8 8",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "ls-icon");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}

/** @param {keyof typeof PATHS} name @param {string} title @param {() => unknown} onclick */
export function iconButton(name, title, onclick) {
  return button(icon(name), onclick, { class: "quiet", title, "aria-label": title });
}
