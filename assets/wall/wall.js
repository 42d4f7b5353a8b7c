/** The crop wall: many boxes or predictions side by side, decided together. */

import { get } from "../editor/api.js";
import {
  button,
  choicesOf,
  fill,
  h,
  openDialog,
  options,
  plural,
  showFailure,
  toast,
} from "../editor/dom.js";
import { Emitter } from "../editor/emitter.js";
import { newId } from "../editor/ids.js";
import { chordOf } from "../editor/keys.js";
import { entriesOf, required, targetOf } from "../editor/narrowing.js";
import { redo, undo } from "../editor/undo.js";
import { Grid } from "./grid.js";
import { KINDS } from "./kinds.js";

/** @import { Attributes, Choice } from "../editor/dom.js" */
/** @import { Editor } from "../editor/editor.js" */
/** @import { LabelClass, Op, Survey, WallItem, WallPage } from "../editor/protocol.js" */
/** @import { WallKind } from "./kinds.js" */

/** @typedef {{ key: string, label: string, run: (items: WallItem[]) => unknown }} WallAction */

const PAGE = 120;
const MOST_SHOWN = 3000;

/** @typedef {{ view: [] }} WallEvents */

/**
 * Emits `view` when `kind` or `survey` changes, and when it opens or closes.
 * @extends {Emitter<WallEvents>}
 */
export class Wall extends Emitter {
  /** @type {WallKind} */
  kind = "proposal";
  /** @type {number | null} */
  survey = null;
  /** A line above the grid, for other modules. */
  notice = h("div", { class: "wall-notice" });
  #editor;
  /** @type {HTMLDialogElement | null} */
  #dialog = null;
  #grid;
  /** @type {number | null} */
  #classId = null;
  #limit = PAGE;
  /** @type {WallPage | null} */
  #page = null;
  #asked = 0;
  #busy = false;
  /** @type {WallAction[]} */
  #boxActions = [];
  #kinds = h("div", { class: "wall-kinds" });
  #count = h("span", { class: "wall-count", role: "status" });
  #empty = h("p", { class: "wall-empty" });
  #footer = h("div", { class: "wall-actions" });

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
    this.#grid = new Grid({
      classOf: (id) => editor.classOf(id),
      open: (item) => this.#jumpTo(item),
      chose: () => this.#showActions(),
      nearEnd: () => this.#showMore(),
    });
  }

  get isOpen() {
    return Boolean(this.#dialog?.open);
  }

  /** Offered for boxes. The wall reloads unless `run` gives false. @param {WallAction} action */
  addAction(action) {
    this.#boxActions.push(action);
  }

  /** By default as it was left, or on the survey that the queue shows. */
  async open({ kind = this.kind, survey = this.#editor.filters.survey || this.survey } = {}) {
    const surveys = await get("/surveys");
    if (this.isOpen) return;
    const isSame = this.#page !== null && kind === this.kind && survey === this.survey;
    this.kind = kind;
    this.survey = surveys.find(({ id }) => id === Number(survey))?.id ?? null;
    const body = [
      this.#toolbar(surveys),
      this.notice,
      this.#empty,
      this.#grid.element,
      this.#footer,
    ];
    this.#dialog = openDialog({ title: "Crop wall", body, wide: true });
    this.#dialog.classList.add("wall");
    this.#dialog.addEventListener("keydown", (event) => this.#press(event));
    this.#dialog.addEventListener("close", () => {
      this.emit("view");
      this.#editor.refresh();
    });
    await this.#turn(isSame);
    this.#grid.reveal();
  }

  async reload() {
    const asked = ++this.#asked;
    const query = {
      kind: this.kind,
      survey: this.survey,
      class_id: this.#classId,
      limit: this.#limit,
    };
    do {
      const page = await get("/wall", query);
      if (asked !== this.#asked) return;
      this.#page = page;
      this.#grid.show(page.items, this.#editor.classes.length > 1);
      this.#showCount();
    } while (this.#page.pending && this.isOpen);
  }

  /** @param {Survey[]} surveys */
  #toolbar(surveys) {
    /**
     * @param {string} label
     * @param {Survey[] | LabelClass[]} things
     * @param {number | null} chosen
     * @param {(id: number | null) => void} take
     */
    const choice = (label, things, chosen, take) => {
      const onchange = () => {
        take(Number(select.value) || null);
        this.#turn().catch(showFailure);
      };
      const attributes = { class: "ls-input", "aria-label": label, onchange };
      const select = h("select", attributes, options(choicesOf(label, things), chosen));
      return things.length > 1 && select;
    };
    const { classes } = this.#editor;
    if (!classes.some(({ id }) => id === this.#classId)) this.#classId = null;
    return h(
      "div",
      { class: "wall-bar" },
      this.#kinds,
      choice("All surveys", surveys, this.survey, (id) => (this.survey = id)),
      choice("All classes", classes, this.#classId, (id) => (this.#classId = id)),
      this.#count,
      button("−", () => this.#grid.zoom(-1), {
        title: "Smaller crops (−)",
        "aria-label": "Smaller crops",
      }),
      button("+", () => this.#grid.zoom(1), {
        title: "Larger crops (+)",
        "aria-label": "Larger crops",
      }),
    );
  }

  /** Show what the toolbar now says, from the top unless `inPlace`. */
  async #turn(inPlace = false) {
    const kinds = entriesOf(KINDS).map(([kind, { label }]) => {
      const choose = () => {
        this.kind = kind;
        this.#turn().catch(showFailure);
      };
      return button(label, choose, { "aria-pressed": String(kind === this.kind) });
    });
    fill(this.#kinds, kinds);
    this.#dialog?.classList.toggle("of-boxes", Boolean(KINDS[this.kind].boxes));
    if (!inPlace) {
      this.#limit = PAGE;
      this.#page = null;
      this.#grid.show([]);
      this.#showCount();
    }
    this.#grid.element.focus();
    this.emit("view");
    await this.reload();
  }

  #showMore() {
    if (this.#grid.items.length < this.#limit || this.#limit >= MOST_SHOWN) return;
    this.#limit += PAGE;
    this.reload().catch(showFailure);
  }

  #showCount() {
    const { total, pending, items } = this.#page ?? { pending: 1, items: [] };
    const count = total?.toLocaleString("en") ?? `At least ${items.length}`;
    const summary = items.length ? `${count} in all, ${KINDS[this.kind].order}` : "";
    this.#count.textContent = pending
      ? `Looking${pending > 1 ? ` at ${plural(pending, "more photo")}` : ""}…`
      : summary;
    this.#empty.textContent = pending || items.length ? "" : KINDS[this.kind].empty;
  }

  /** @returns {WallAction[]} */
  #actions() {
    /** @param {"accept" | "reject"} op @returns {WallAction["run"]} */
    const answer = (op) => (items) =>
      this.#edit(
        items.map(({ photo_id, xyxy, class_id }) => ({
          op,
          id: newId(),
          photo_id,
          xyxy,
          class_id,
        })),
      );
    /** @param {WallItem[]} items */
    const remove = (items) => this.#edit(items.map(({ id }) => ({ op: "delete", id })));
    if (KINDS[this.kind].boxes)
      return [...this.#boxActions, { key: "Del", label: "Delete", run: remove }];
    return [
      { key: "Y", label: "Accept", run: answer("accept") },
      { key: "X", label: "Reject", run: answer("reject") },
    ];
  }

  /** @param {WallItem[]} items @param {number} classId */
  #reclass(items, classId) {
    /** @param {WallItem} item @returns {Op} */
    const opOf = ({ id, photo_id, xyxy }) =>
      KINDS[this.kind].boxes
        ? { op: "reclass", id, class_id: classId }
        : { op: "accept", id: newId(), photo_id, xyxy, class_id: classId };
    return this.#edit(items.map(opOf));
  }

  #showActions() {
    const { items, selection } = this.#grid;
    /** @param {string} label @param {string} key */
    const keyed = (label, key, disabled = !items.length) =>
      button([label, h("kbd", {}, key)], () => this.#commandFor(key)?.(), { disabled });
    /** @type {Choice[]} */
    const classes = this.#editor.classes.map(({ id, name }, i) => [
      id,
      i < 9 ? `${i + 1}  ${name}` : name,
    ]);
    /** @type {Attributes<HTMLSelectElement>["onchange"]} */
    const onchange = ({ currentTarget: { value } }) =>
      this.#act((chosen) => this.#reclass(chosen, Number(value)));
    const prompt = KINDS[this.kind].boxes ? "Change class" : "Accept as";
    const hint = "Click, Shift+click or Space to choose several";
    fill(
      this.#footer,
      this.#actions().map(({ label, key }) => keyed(label, key)),
      classes.length > 1 &&
        h(
          "select",
          { class: "ls-input", "aria-label": prompt, onchange },
          options([["", prompt], ...classes]),
        ),
      keyed("Open photo", "Enter"),
      h("span", { class: "wall-hint" }, selection.size ? `${selection.size} chosen` : hint),
      keyed(`Choose all ${items.length}`, "Ctrl+A"),
      keyed("Undo", "Ctrl+Z", false),
    );
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const chord = chordOf(event);
    const target = targetOf(event);
    const inGrid = target === this.#grid.element;
    const isOfControl = target.matches("select, input") || ["Enter", " "].includes(chord);
    if (!target.closest("dialog")?.matches(".wall") || (!inGrid && isOfControl)) return;
    const command = this.#commandFor(chord);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || /[←→↑↓]/.test(chord)) command();
  }

  /** @param {string} chord */
  #commandFor(chord) {
    const grid = this.#grid;
    const [, shift, arrow] = /^(Shift\+)?([←→↑↓])$/.exec(chord) ?? [];
    if (arrow) return () => grid.step(arrow, Boolean(shift));
    if (["+", "=", "-"].includes(chord)) return () => grid.zoom(chord === "-" ? -1 : 1);
    const action = this.#actions().find(({ key }) => key === chord.replace("Backspace", "Del"));
    if (action) return () => this.#act(action.run);
    const numbered = /^[1-9]$/.test(chord) && this.#editor.classes[Number(chord) - 1];
    if (numbered) return () => this.#act((items) => this.#reclass(items, numbered.id));
    return {
      " ": () => grid.choose((selection) => selection.toggle(selection.cursor)),
      "Ctrl+A": () => grid.choose((selection) => selection.chooseAll()),
      "Ctrl+Z": () => this.#exclusively(() => undo(this.#editor)),
      "Ctrl+Shift+Z": () => this.#exclusively(() => redo(this.#editor)),
      Enter: () => grid.items.length && this.#jumpTo(grid.items[grid.selection.cursor]),
      Esc: grid.selection.size
        ? () => grid.choose((selection) => selection.reset(grid.items.length))
        : null,
      C: () => this.#dialog?.close(),
    }[chord];
  }

  /** @param {WallAction["run"]} run */
  #act(run) {
    const { targets, selection } = this.#grid;
    if (!targets.length) return;
    const [first] = selection.targets;
    this.#exclusively(async () => {
      if ((await run(targets)) === false) return false;
      selection.reset(this.#grid.items.length);
      selection.moveTo(first);
    });
  }

  /**
   * Keys wait for the grid to be current, or a second press would answer the same crop again.
   * @param {() => Promise<unknown>} work
   */
  async #exclusively(work) {
    if (this.#busy) return;
    this.#busy = true;
    this.#grid.element.ariaBusy = "true";
    try {
      if ((await work()) !== false) await this.reload();
    } catch (error) {
      showFailure(error);
      await this.reload().catch(() => {});
    }
    this.#busy = false;
    this.#grid.element.ariaBusy = "false";
    this.#grid.element.focus();
    this.#grid.reveal();
  }

  /** @param {Op[]} ops */
  async #edit(ops) {
    const { action, refused } = await this.#editor.send("/edits", {
      ops,
      base: required(this.#page).revision,
    });
    if (!refused) toast(`You ${action}.`, { tone: "good" });
  }

  /** @param {WallItem} item */
  #jumpTo({ photo_id, xyxy }) {
    this.#dialog?.close();
    this.#editor.open(photo_id, xyxy);
  }
}
