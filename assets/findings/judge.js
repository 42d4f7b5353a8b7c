/** What an inspector can say of boxes, each `{ id, photo_id, xyxy }`. */

import { get } from "../editor/api.js";
import { h, openDialog, plural, showFailure, toast } from "../editor/dom.js";
import { chooseFinding, closing, cropOf } from "./chooser.js";
import { detailsForm } from "./form.js";

const CROPS_SHOWN = 4;

/** Each method resolves once its edit is saved, or to false when there is none. */
export class Judge {
  /** Kept at hand: keys typed while a dialog waited for the server would reach the editor. */
  defectTypes = [];
  #editor;
  // Defects come in runs, so the next flag starts as the last one was.
  #last = { severity: 2 };

  constructor(editor) {
    this.#editor = editor;
    get("/defect-types").then((types) => (this.defectTypes = types), showFailure);
  }

  async flag(boxes) {
    const form = detailsForm(this.#last, this);
    const same = h("input", { type: "checkbox" });
    const crops = boxes.slice(0, CROPS_SHOWN).map((box) => cropOf(box.photo_id, box.xyxy));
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

  async link(boxes) {
    const finding = await chooseFinding({
      title: "Which finding shows the same insulator?",
      seen: boxes[0],
      excluded: ({ sightings }) => boxes.every(({ id }) => sightings.some((s) => s.box_id === id)),
    });
    return finding && this.send(`/findings/${finding.id}/link`, { box_ids: idsOf(boxes) });
  }

  markSound(boxes, sound) {
    return this.send("/sound", { box_ids: idsOf(boxes), sound });
  }

  /** The editor tells of a refusal or a conflict itself. */
  send(path, body) {
    return this.#editor.send(path, body).catch(() => false);
  }

  /** For where Ctrl+Z is out of reach. */
  offerUndo({ action }, onUndone) {
    const run = () => this.send("/undo", {}).then(onUndone);
    toast(`You ${action}.`, { tone: "good", action: { label: "Undo", run } });
  }
}

function idsOf(boxes) {
  return boxes.map((box) => box.id);
}
