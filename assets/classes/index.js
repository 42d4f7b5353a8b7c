/** The classes dialog, as the editor mounts it. */

import { openClasses } from "./dialog.js";

/** @import { Editor } from "../editor/editor.js" */

/** @param {Editor} editor */
export function install(editor) {
  const run = () => openClasses(editor);
  editor.addTool({ label: "Classes", title: "Add, rename, colour and merge classes (K)", run });
  editor.addKey({ keys: ["K"], label: "Classes", group: "Review", run });
}
