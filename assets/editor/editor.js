/**
 * What is open, shown and selected. Panels, canvases and plugged-in modules all listen here.
 *
 * Events: `opening` (the old photo is gone), `opened`, `settled` (it has been painted), `photo`
 * (its state is new), `shapes`, `selection`, `draft`, `lifted` (other shapes are in the draft),
 * `mode`, `classes`, `saved` and `pulse`.
 */

import { button, h, showFailure } from "./dom.js";
import { Emitter } from "./emitter.js";
import { colourOf } from "./palette.js";
import { withPending } from "./pending.js";
import { Pulse } from "./pulse.js";
import { Saving } from "./saving.js";
import { shapesOf } from "./shapes.js";
import { States } from "./states.js";
import { undo } from "./undo.js";
import { Walk } from "./walk.js";

export class Editor extends Emitter {
  /** The open photo's state with unsent edits applied, or null. */
  photo = null;
  shapes = [];
  /** The selected shapes, and their keys. */
  selected = [];
  selection = new Set();
  /** By key, where shapes are while they are being dragged or nudged. */
  draft = new Map();
  /** By box id, `{ text, colour }`. */
  badges = new Map();
  classes = [];
  /** The class of the next box drawn. */
  classId = null;
  threshold = 0.5;
  showsRejected = false;
  isDrawing = false;
  /** Whether the boxes are hidden for a look at the bare photo. */
  isPeeking = false;
  states = new States();
  walk = new Walk(this);
  tools = h("div", { class: "row" });
  panels = h("div", { class: "plugged" });
  #pulse = new Pulse(this);
  #saving;
  #keys;
  #stored = null;
  #wantedId = null;
  #model = null;

  constructor({ root, identity, viewer, lane, keys }) {
    super();
    Object.assign(this, { root, identity, viewer, lane });
    this.author = (!identity.signed_in && this.recall("author")) || identity.author;
    this.#keys = keys;
    this.#saving = new Saving(this, identity.project);
    this.outbox.on("change", () => this.#forecast());
    this.states.on("state", (state) => state.id === this.#stored?.id && this.#take(state));
  }

  get outbox() {
    return this.#saving.outbox;
  }

  get isShowing() {
    return Boolean(this.root.offsetParent);
  }

  get filters() {
    return this.walk.filters;
  }

  /** The photo that is open, or about to be. */
  get photoId() {
    return this.#wantedId;
  }

  get selectedBoxes() {
    const isSelected = new Set(
      this.selected.filter(({ kind }) => kind === "box").map(({ id }) => id),
    );
    return this.photo?.boxes.filter(({ id }) => isSelected.has(id)) ?? [];
  }

  /** Open a photo, fitted or zoomed to `xyxy`. Resolves to whether it is open then. */
  async open(photoId, xyxy = null, { leafing = false } = {}) {
    if (photoId !== this.photo?.id && !(await this.#switchTo(photoId, leafing))) return false;
    if (xyxy) {
      this.viewer.show(this.viewer.view.framing(xyxy));
      const isThere = (shape) => shape.xyxy.every((side, i) => Math.abs(side - xyxy[i]) <= 1);
      this.select(this.shapes.filter(isThere).slice(0, 1));
    }
    return true;
  }

  close() {
    this.#wantedId = this.#stored = null;
    this.isDrawing = false;
    this.badges = new Map();
    this.viewer.close();
    this.emit("opening");
    this.#forecast();
  }

  /** Fetch the photo, the classes and the queue again. */
  refresh() {
    return this.#pulse.beat({ afresh: true });
  }

  send(path, body) {
    return this.#saving.send(path, body);
  }

  /** Make one edit of the open photo. A refusal is shown, and needs no handling. */
  apply(ops, base = this.photo.revision) {
    if (ops.length) this.send("/edits", { ops, base }).catch(showFailure);
  }

  undo() {
    return undo(this);
  }

  select(shapes) {
    this.#reselect(new Set(shapes.map(({ key }) => key)));
  }

  /** `entries` are `[key, xyxy]`. */
  setDraft(entries) {
    const countBefore = this.draft.size;
    this.draft = new Map(entries);
    if (this.draft.size !== countBefore) this.emit("lifted");
    this.emit("draft");
  }

  /** Change `isDrawing`, `isPeeking` or `classId`. */
  setMode(mode) {
    Object.assign(this, mode);
    this.emit("mode");
  }

  /** Change `threshold` or `showsRejected`. */
  setShown(shown) {
    Object.assign(this, shown);
    this.#reshape();
  }

  setBadges(badges) {
    this.badges = badges;
    this.emit("shapes");
  }

  setClasses(classes) {
    this.classes = classes;
    if (!classes.some(({ id }) => id === this.classId)) this.classId = classes[0]?.id;
    this.emit("classes");
    this.emit("shapes");
  }

  classOf(classId) {
    const found = this.classes.find(({ id }) => id === classId) ?? { id: classId, name: "…" };
    return { ...found, colour: colourOf(found) };
  }

  addKey(binding) {
    this.#keys.add(binding);
  }

  addTool({ label, title, run }) {
    this.tools.append(button(label, () => run(), { class: "quiet", title }));
  }

  addPanel(element) {
    this.panels.append(element);
  }

  /** Small choices that this browser keeps for this project. */
  recall(name) {
    return localStorage.getItem(`lineside.${name}.${this.identity.project}`);
  }

  remember(name, value) {
    try {
      localStorage.setItem(`lineside.${name}.${this.identity.project}`, value);
    } catch {
      // Storage that is full of unsent edits has better things to keep.
    }
  }

  async #switchTo(photoId, leafing) {
    const before = this.#stored;
    this.close();
    this.#wantedId = photoId;
    const fresh = this.states.fetch(photoId);
    // The pulse fetches it again if this fails behind a state that was fetched ahead.
    const failure = fresh.then(
      () => null,
      (error) => error,
    );
    const error = this.states.peek(photoId) ? null : await failure;
    if (this.#wantedId !== photoId || this.#stored) return this.photo?.id === photoId;
    if (error) showFailure(error);
    const state = error ? before : this.states.peek(photoId);
    this.#wantedId = state?.id ?? null;
    if (!state) return false;
    this.#take(state);
    this.viewer.open(state, { leafing });
    this.emit("opened", state);
    this.#settle(state);
    return !error;
  }

  /** Whatever can wait leaves the processor to the photo until that is on screen. */
  async #settle(state) {
    await this.viewer.whenShown();
    if (this.photo?.id === state.id) this.emit("settled", state);
  }

  #take(state) {
    // The slider follows a new model or a newly chosen threshold, and otherwise stays put.
    const model = JSON.stringify(state.model);
    if (model !== this.#model) this.threshold = state.model?.threshold ?? this.threshold;
    this.#model = model;
    this.#stored = state;
    this.#forecast();
  }

  #forecast() {
    const photo = this.#stored && withPending(this.#stored, this.outbox.entries);
    if (photo === this.photo) return;
    this.photo = photo;
    this.#reshape();
    this.emit("photo", photo);
  }

  #reshape() {
    this.shapes = this.photo ? shapesOf(this.photo, this.threshold, this.showsRejected) : [];
    this.#reselect(this.selection);
    this.emit("shapes");
  }

  #reselect(keys) {
    const before = this.selection;
    this.selected = this.shapes.filter(({ key }) => keys.has(key));
    this.selection = new Set(this.selected.map(({ key }) => key));
    if (before.size !== this.selection.size || this.selected.some(({ key }) => !before.has(key))) {
      this.emit("selection");
    }
  }
}
