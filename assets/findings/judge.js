/** What an inspector can say of boxes. */

import { get } from "../editor/api.js";
import { h, openDialog, plural, showFailure, toast } from "../editor/dom.js";
import { chooseFinding, closing, cropOf } from "./chooser.js";
import { detailsForm } from "./form.js";

/** @import { Editor } from "../editor/editor.js" */
/** @import { Edit, EditPath, Reply } from "../editor/protocol.js" */
/** @import { Xyxy } from "../editor/rectangles.js" */

/** @typedef {{ id: number, photo_id: number, xyxy: Xyxy }} PhotoBox */

const CROPS_SHOWN = 4;

/** Each method resolves once its edit is saved, or to false when there is none. */
export class Judge {
  /**
   * Kept at hand: keys typed while a dialog waited for the server would reach the editor.
   * @type {string[]}
   */
  defectTypes = [];
  #editor;
  /**
   * Defects come in runs, so the next flag starts as the last one was.
   * @type {{ defect?: string, severity: number }}
   */
  #last = { severity: 2 };

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    get("/defect-types").then((types) => (this.defectTypes = types), showFailure);
  }

  /** @param {PhotoBox[]} boxes @returns {Promise<Reply | false>} */
  async flag(boxes) {
    const form = detailsForm(this.#last, this);
    const same = h("input", { type: "checkbox" });
    const crops = boxes.slice(0, CROPS_SHOWN).map((box) => cropOf(box.photo_id, box.xyxy));
    /** @type {Promise<Reply | false> | false} */
    let saved = false;
    const run = () => {
      const details = form.read();
      this.#last = { defect: details.defect, severity: details.severity };
      saved = this.send("/findings", {
        box_ids: idsOf(boxes),
        details,
        one_insulator: same.checked,
      });
    };
    const dialog = openDialog({
      title: boxes.length > 1 ? `Flag ${plural(boxes.length, "box", "boxes")}` : "Flag a defect",
      body: [
        h("div", { class: "finding-seen" }, crops),
        form.element,
        boxes.length > 1 && h("label", { class: "same" }, same, "They all show one insulator"),
      ],
      actions: [{ label: "Flag", primary: true, run }],
    });
    dialog.classList.add("finding-dialog");
    await closing(dialog);
    return saved;
  }

  /** @param {PhotoBox[]} boxes */
  async link(boxes) {
    const finding = await chooseFinding({
      title: "Which finding shows the same insulator?",
      seen: boxes[0],
      excluded: ({ sightings }) => boxes.every(({ id }) => sightings.some((s) => s.box_id === id)),
    });
    return finding && this.send(`/findings/${finding.id}/link`, { box_ids: idsOf(boxes) });
  }

  /** @param {PhotoBox[]} boxes @param {boolean} sound */
  markSound(boxes, sound) {
    return this.send("/sound", { box_ids: idsOf(boxes), sound });
  }

  /**
   * The editor tells of a refusal or a conflict itself.
   * @param {EditPath} path @param {Edit} body @returns {Promise<Reply | false>}
   */
  send(path, body) {
    return this.#editor.send(path, body).catch(() => false);
  }

  /** For where Ctrl+Z is out of reach. @param {Reply} reply @param {() => void} onUndone */
  offerUndo({ action }, onUndone) {
    const run = () => this.send("/undo", {}).then(onUndone);
    toast(`You ${action}.`, { tone: "good", action: { label: "Undo", run } });
  }
}

/** @param {PhotoBox[]} boxes */
function idsOf(boxes) {
  return boxes.map((box) => box.id);
}
