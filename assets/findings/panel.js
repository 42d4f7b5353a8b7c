/** The open photo's findings: badges on their boxes, and a list beside the photo. */

import { get } from "../editor/api.js";
import { button, fill, h, showFailure, toast } from "../editor/dom.js";
import { required } from "../editor/narrowing.js";
import { titleOf } from "./chooser.js";
import { editFinding } from "./finding-dialog.js";
import { SEVERITIES } from "./form.js";

/** @import { Editor } from "../editor/editor.js" */
/** @import { Finding, PhotoFindings } from "../editor/protocol.js" */
/** @import { Judge, PhotoBox } from "./judge.js" */

/** @type {Record<string, string>} */
const COLOURS = { 1: "#a16207", 2: "#c2410c", 3: "#b91c1c", closed: "#475569", sound: "#0f766e" };
/** @type {PhotoFindings} */
const NOTHING = { findings: [], sound: [], defect_types: [] };

export class Panel {
  #editor;
  #judge;
  #list = h("div", { class: "finding-list" });
  #buttons = h("div", { class: "finding-buttons" });
  #known = NOTHING;
  /** @type {number | null} */
  #photoId = null;
  /** @type {number | null} */
  #revision = null;

  /** @param {Editor} editor @param {Judge} judge */
  constructor(editor, judge) {
    this.#editor = editor;
    this.#judge = judge;
    editor.addPanel(h("section", { class: "findings-panel" }, this.#list, this.#buttons));
    editor.on("photo", () => this.#follow());
    editor.on("selection", () => this.#enableButtons());
    this.#follow();
  }

  /** @param {[label: string, key: string, run: () => unknown][]} actions */
  offer(actions) {
    const made = actions.map(([label, key, run]) =>
      button([label, h("kbd", {}, key)], () => Promise.resolve(run()).catch(showFailure)),
    );
    fill(this.#buttons, made);
    this.#enableButtons();
  }

  /** @param {PhotoBox} box */
  findingsOn(box) {
    return this.#known.findings.filter(({ sightings }) =>
      sightings.some((s) => s.box_id === box.id),
    );
  }

  /** @param {PhotoBox} box */
  isSound(box) {
    return this.#known.sound.includes(box.id);
  }

  #enableButtons() {
    for (const each of this.#buttons.querySelectorAll("button")) {
      each.disabled = !this.#editor.selectedBoxes.length;
    }
  }

  async #follow() {
    const { id = null, revision = null } = this.#editor.photo ?? {};
    if (id === this.#photoId && revision === this.#revision) return;
    if (id !== this.#photoId) this.#show(NOTHING);
    [this.#photoId, this.#revision] = [id, revision];
    // The editor says so when the server is away, and comes here again when it is back.
    const known = id && (await get(`/photos/${id}/findings`).catch(() => null));
    if (!known || id !== this.#photoId || revision !== this.#revision) return;
    this.#judge.defectTypes = known.defect_types;
    this.#tellOfLostBoxes(known);
    this.#show(known);
  }

  /** @param {PhotoFindings} known */
  #tellOfLostBoxes({ findings }) {
    const boxed = this.#known.findings.filter((finding) => !this.#here(finding).box_deleted);
    for (const finding of findings) {
      if (this.#here(finding).box_deleted && boxed.some(({ id }) => id === finding.id)) {
        const action = { label: "Open it", run: () => editFinding(this.#judge, finding) };
        toast(`The box is deleted, but finding ${titleOf(finding)} stays.`, {
          tone: "warn",
          action,
        });
      }
    }
  }

  /** @param {Finding} finding */
  #here({ sightings }) {
    return required(sightings.find(({ photo }) => photo.id === this.#photoId));
  }

  /** @param {PhotoFindings} known */
  #show(known) {
    this.#known = known;
    const badges = new Map(known.sound.map((id) => [id, { text: "sound", colour: COLOURS.sound }]));
    // Backwards, so that the most urgent of a box's findings is the one that shows.
    for (const finding of known.findings.toReversed()) {
      const colour = COLOURS[isOutstanding(finding) ? finding.severity : "closed"];
      const badge = { text: `#${finding.id} ${finding.defect}`, colour };
      for (const { box_id } of finding.sightings) badges.set(box_id, badge);
    }
    this.#editor.setBadges(badges);
    fill(
      this.#list,
      known.findings.map((finding) => this.#row(finding)),
    );
  }

  /** @param {Finding} finding */
  #row(finding) {
    const { photo, xyxy, box_deleted } = this.#here(finding);
    const kind = isOutstanding(finding) ? SEVERITIES[finding.severity] : finding.state;
    const zoom = () => this.#editor.open(photo.id, xyxy);
    const title = h("span", {}, titleOf(finding), box_deleted && " (box deleted)");
    return h(
      "div",
      {},
      button(title, zoom, { class: "quiet", title: finding.note || "Show it" }),
      h("span", { class: "ls-chip", "data-kind": kind }, kind),
      button("Edit", () => editFinding(this.#judge, finding), { class: "quiet" }),
    );
  }
}

/** @param {Finding} finding */
function isOutstanding({ state }) {
  return state === "open" || state === "confirmed";
}
