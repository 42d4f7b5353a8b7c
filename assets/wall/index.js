/** The crop wall, as the editor mounts it. */

import { Wall } from "./wall.js";

/** @import { Editor } from "../editor/editor.js" */

/** @param {Editor} editor */
export function install(editor) {
  const wall = new Wall(editor);
  editor.wall = wall;
  const run = () => wall.open();
  editor.addTool({ label: "Crop wall", title: "Decide many at once, as a grid of crops (C)", run });
  editor.addKey({ keys: ["C"], label: "Crop wall", group: "Review", run });
}
