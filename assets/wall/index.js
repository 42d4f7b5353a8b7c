/** The crop wall, as the editor mounts it. */

import { Wall } from "./wall.js";

export function install(editor) {
  editor.wall = new Wall(editor);
  const run = () => editor.wall.open();
  editor.addTool({ label: "Crop wall", title: "Decide many at once, as a grid of crops (C)", run });
  editor.addKey({ keys: ["C"], label: "Crop wall", group: "Review", run });
}
