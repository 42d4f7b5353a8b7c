/** Undo and redo. The server keeps the history, so both work after a reload. */

import { toast } from "./dom.js";

/** @import { Editor } from "./editor.js" */

/** @param {Editor} editor */
export const undo = (editor) => step(editor, "undo");
/** @param {Editor} editor */
export const redo = (editor) => step(editor, "redo");

/** @param {Editor} editor @param {"undo" | "redo"} way */
async function step(editor, way) {
  const from = editor.photoId;
  const { edit_id, action, photo_ids, refused } = await editor.send(`/${way}`);
  if (!edit_id) return toast(`There is nothing to ${way}.`);
  if (!refused) toast(`${action[0].toUpperCase()}${action.slice(1)}.`);
  // What is taken back must be seen, unless the reviewer has gone on meanwhile.
  const isIdle = editor.photoId === from && !document.querySelector("dialog:modal");
  if (photo_ids.length === 1 && isIdle) await editor.open(photo_ids[0]);
}
