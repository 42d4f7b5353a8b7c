/** Findings in the editor and on the crop wall: G flags, S marks sound, L links. */

import { toast } from "../editor/dom.js";
import { required } from "../editor/narrowing.js";
import { editFinding } from "./finding-dialog.js";
import { Judge } from "./judge.js";
import { Panel } from "./panel.js";
import { watchSuspects } from "./suspects.js";

/** @import { Editor } from "../editor/editor.js" */
/** @import { Reply } from "../editor/protocol.js" */
/** @import { PhotoBox } from "./judge.js" */

/** @type {PromiseWithResolvers<Judge>} */
const connection = Promise.withResolvers();

/** Resolves to the `Judge`, so that the Findings tab saves through the editor's outbox too. */
export const connected = connection.promise;

/** @param {Editor} editor */
export function install(editor) {
  const judge = new Judge(editor);
  const panel = new Panel(editor, judge);
  connection.resolve(judge);

  /** @param {PhotoBox[]} boxes */
  function flagOrEdit(boxes) {
    const [finding] = boxes.length === 1 ? panel.findingsOn(boxes[0]) : [];
    return finding ? editFinding(judge, finding) : judge.flag(boxes);
  }
  /** @param {PhotoBox[]} boxes */
  const toggleSound = (boxes) => judge.markSound(boxes, !boxes.every((box) => panel.isSound(box)));
  /** @param {(boxes: PhotoBox[]) => unknown} run */
  const onSelected = (run) => () => {
    const boxes = editor.selectedBoxes.map((box) => ({ ...box, photo_id: editor.openPhoto.id }));
    return boxes.length
      ? run(boxes)
      : toast("Select a box first. A prediction becomes one with Y.");
  };
  /** @type {[key: string, label: string, run: (boxes: PhotoBox[]) => unknown][]} */
  const keys = [
    ["G", "Flag a defect, or edit its finding", flagOrEdit],
    ["Shift+G", "Flag a further defect", (boxes) => judge.flag(boxes)],
    ["L", "Link to a finding from another photo", (boxes) => judge.link(boxes)],
    ["S", "Mark sound, or unmark", toggleSound],
  ];
  for (const [key, label, run] of keys) {
    editor.addKey({ keys: [key], label, group: "Findings", run: onSelected(run) });
  }
  panel.offer([
    ["Flag", "G", onSelected(flagOrEdit)],
    ["Link", "L", onSelected((boxes) => judge.link(boxes))],
    ["Sound", "S", onSelected(toggleSound)],
  ]);

  const wall = required(editor.wall);
  /** @type {[key: string, label: string, run: (boxes: PhotoBox[]) => Promise<Reply | false>][]} */
  const onWall = [
    ["G", "Flag", (boxes) => judge.flag(boxes)],
    ["L", "Link", (boxes) => judge.link(boxes)],
    ["S", "Sound", (boxes) => judge.markSound(boxes, true)],
  ];
  for (const [key, label, decide] of onWall) {
    // Crops carry no badge, so a word says what was done.
    /** @param {PhotoBox[]} boxes */
    const run = (boxes) => decide(boxes).then((reply) => reply && toast(`You ${reply.action}.`));
    wall.addAction({ key, label, run });
  }
  watchSuspects(wall);
}
