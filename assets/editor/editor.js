/** What is open, shown and selected. Panels, canvases and plugged-in modules all listen here. */

import { button, h, showFailure } from "./dom.js";
import { Emitter } from "./emitter.js";
import { required } from "./narrowing.js";
import { colourOf } from "./palette.js";
import { withPending } from "./pending.js";
import { Pulse } from "./pulse.js";
import { Saving } from "./saving.js";
import { shapesOf } from "./shapes.js";
import { States } from "./states.js";
import { undo } from "./undo.js";
import { Walk } from "./walk.js";

/** @import { Wall } from "../wall/wall.js" */
/** @import { Action } from "./dom.js" */
/** @import { Binding, Keys } from "./keys.js" */
/** @import { Lane } from "./lane.js" */
/** @import { Tag } from "./paint.js" */
/** @import { Edit, EditPath, Identity, LabelClass, Op, PhotoState, Reply } from "./protocol.js" */
/** @import { PulseNews } from "./pulse.js" */
/** @import { Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * `opening`: the old photo is gone. `settled`: the new one has been painted. `photo`: its state is
 * new. `lifted`: other shapes are in the draft.
 * @typedef {{
 *   opening: [], opened: [PhotoState], settled: [PhotoState], photo: [PhotoState | null],
 *   shapes: [], selection: [], draft: [], lifted: [], mode: [], classes: [],
 *   saved: [Partial<Reply>], pulse: [PulseNews],
 * }} EditorEvents
 */

/** @extends {Emitter<EditorEvents>} */
export class Editor extends Emitter {
  /** The open photo's state with unsent edits applied, or null. @type {PhotoState | null} */
  photo = null;
  /** @type {Shape[]} */
  shapes = [];
  /** @type {Shape[]} */
  selected = [];
  /** The keys of `selected`. @type {Set<string>} */
  selection = new Set();
  /** By key, where shapes are while they are being dragged or nudged. @type {Map<string, Xyxy>} */
  draft = new Map();
  /** By box id. @type {Map<number, Tag>} */
  badges = new Map();
  /** @type {LabelClass[]} */
  classes = [];
  /** The class of the next box drawn. @type {number | null} */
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
  /** There once its module is installed. @type {Wall | null} */
  wall = null;
  #pulse = new Pulse(this);
  #saving;
  #keys;
  /** @type {PhotoState | null} */
  #stored = null;
  /** @type {number | null} */
  #wantedId = null;
  /** @type {string | null} */
  #model = null;

  /**
   * @param {{
   *   root: HTMLElement, identity: Identity, viewer: Viewer, lane: Lane, keys: Keys,
   * }} parts
   */
  constructor({ root, identity, viewer, lane, keys }) {
    super();
    this.root = root;
    this.identity = identity;
    this.viewer = viewer;
    this.lane = lane;
    this.author = (!identity.signed_in && this.recall("author")) || identity.author;
    this.#keys = keys;
    this.#saving = new Saving(this, identity.project);
    this.outbox.on("change", () => this.#forecast());
    this.states.on("state", (state) => state.id === this.#stored?.id && this.#take(state));
  }

  /** `photo`, for what can only happen while one is open. */
  get openPhoto() {
    return required(this.photo);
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

  /**
   * Open a photo, fitted or zoomed to `xyxy`. Resolves to whether it is open then.
   * @param {number} photoId @param {Xyxy | null} [xyxy]
   */
  async open(photoId, xyxy = null, { leafing = false } = {}) {
    if (photoId !== this.photo?.id && !(await this.#switchTo(photoId, leafing))) return false;
    if (xyxy) {
      this.viewer.show(this.viewer.view?.framing(xyxy));
      /** @param {Shape} shape */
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

  /** @param {EditPath} path @param {Edit} [body] */
  send(path, body) {
    return this.#saving.send(path, body);
  }

  /**
   * Make one edit of the open photo. A refusal is shown, and needs no handling.
   * @param {Op[]} ops
   */
  apply(ops, base = this.photo?.revision) {
    if (ops.length) this.send("/edits", { ops, base }).catch(showFailure);
  }

  undo() {
    return undo(this);
  }

  /** @param {{ key: string }[]} shapes */
  select(shapes) {
    this.#reselect(new Set(shapes.map(({ key }) => key)));
  }

  /** @param {[key: string, xyxy: Xyxy][]} entries */
  setDraft(entries) {
    const countBefore = this.draft.size;
    this.draft = new Map(entries);
    if (this.draft.size !== countBefore) this.emit("lifted");
    this.emit("draft");
  }

  /** @param {Partial<Pick<Editor, "isDrawing" | "isPeeking" | "classId">>} mode */
  setMode(mode) {
    Object.assign(this, mode);
    this.emit("mode");
  }

  /** @param {Partial<Pick<Editor, "threshold" | "showsRejected">>} shown */
  setShown(shown) {
    Object.assign(this, shown);
    this.#reshape();
  }

  /** @param {Map<number, Tag>} badges */
  setBadges(badges) {
    this.badges = badges;
    this.emit("shapes");
  }

  /** @param {LabelClass[]} classes */
  setClasses(classes) {
    this.classes = classes;
    if (!classes.some(({ id }) => id === this.classId)) this.classId = classes[0]?.id ?? null;
    this.emit("classes");
    this.emit("shapes");
  }

  /** @param {number} classId */
  classOf(classId) {
    const found = this.classes.find(({ id }) => id === classId) ?? { id: classId, name: "…" };
    return { ...found, colour: colourOf(found) };
  }

  /** @param {Binding} binding */
  addKey(binding) {
    this.#keys.add(binding);
  }

  /** @param {Action & { title: string }} tool */
  addTool({ label, title, run }) {
    this.tools.append(button(label, () => run(), { class: "quiet", title }));
  }

  /** @param {HTMLElement} element */
  addPanel(element) {
    this.panels.append(element);
  }

  /** Small choices that this browser keeps for this project. @param {string} name */
  recall(name) {
    return localStorage.getItem(`lineside.${name}.${this.identity.project}`);
  }

  /** @param {string} name @param {string | number} value */
  remember(name, value) {
    try {
      localStorage.setItem(`lineside.${name}.${this.identity.project}`, String(value));
    } catch {
      // Storage that is full of unsent edits has better things to keep.
    }
  }

  /** @param {number} photoId @param {boolean} leafing */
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

  /**
   * Whatever can wait leaves the processor to the photo until that is on screen.
   * @param {PhotoState} state
   */
  async #settle(state) {
    await this.viewer.whenShown();
    if (this.photo?.id === state.id) this.emit("settled", state);
  }

  /** @param {PhotoState} state */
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

  /** @param {Set<string>} keys */
  #reselect(keys) {
    const before = this.selection;
    this.selected = this.shapes.filter(({ key }) => keys.has(key));
    this.selection = new Set(this.selected.map(({ key }) => key));
    if (before.size !== this.selection.size || this.selected.some(({ key }) => !before.has(key))) {
      this.emit("selection");
    }
  }
}
