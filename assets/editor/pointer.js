/** Mouse, pen, finger and wheel on the photo. */

import { draw, place } from "./edits.js";
import { Emitter } from "./emitter.js";
import { cursorFor, handleAt, hasRoomForHandles, nextPick, resized, shapesAt } from "./hit.js";
import {
  area,
  between,
  clamp,
  clipped,
  enclosing,
  holds,
  moveWithin,
  shifted,
} from "./rectangles.js";

/** @import { Editor } from "./editor.js" */
/** @import { Handle } from "./hit.js" */
/** @import { Point, Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */

/**
 * A drag's point is in image space, so that the wheel can turn in the middle of it.
 * @typedef {{
 *   drag?: (point: Point, screenMove: Point) => unknown,
 *   drop?: () => unknown,
 *   click?: (release: PointerEvent, at: Point) => unknown,
 * }} Gesture
 */
/** @typedef {Gesture & { id: number, from: Point, last: Point, isDrag?: boolean }} Press */
/** @typedef {{ shape: Shape, handle: Handle | null }} Grip */

// A press that travels less than this many pixels is a click.
const CLICK_TRAVEL = 3;
const ZOOM_PER_WHEEL_PIXEL = 0.0025;
// Browsers report a trackpad's pinch as a slow wheel with Ctrl held.
const ZOOM_PER_PINCH_PIXEL = 0.012;
const MOST_ZOOM_PER_EVENT = 0.5;
const PIXELS_PER_WHEEL_LINE = 33;

/** @typedef {{ change: [] }} PointerEvents */

/** @extends {Emitter<PointerEvents>} */
export class Pointer extends Emitter {
  /** In screen space, or null when outside. @type {Point | null} */
  at = null;
  /** @type {Shape | null} */
  hovered = null;
  /** The rectangle being drawn or selected with, in image space. @type {Xyxy | null} */
  band = null;
  #element;
  #editor;
  /** @type {Press | null} */
  #press = null;
  /** Of a box drawn with two clicks. @type {Point | null} */
  #firstCorner = null;

  /** @param {HTMLElement} element @param {Editor} editor */
  constructor(element, editor) {
    super();
    this.#element = element;
    this.#editor = editor;
    /**
     * @template {`pointer${"down" | "move" | "up" | "cancel" | "leave"}`
     *   | "wheel" | "contextmenu"} Name
     * @param {Name} name @param {(event: HTMLElementEventMap[Name], at: Point) => unknown} handle
     */
    const listen = (name, handle) =>
      element.addEventListener(name, (event) => this.#track(event, handle), { passive: false });
    listen("pointerdown", this.#down);
    listen("pointermove", this.#move);
    listen("pointerup", this.#up);
    listen("pointercancel", this.cancel);
    listen("pointerleave", () => (this.at = null));
    listen("wheel", this.#wheel);
    listen("contextmenu", (event) => event.preventDefault());
    editor.on(["opening", "mode"], () => this.cancel());
    editor.on(["shapes", "selection"], () => this.#hover());
    editor.viewer.on("view", () => this.#hover());
  }

  /** Abandon the gesture under way. */
  cancel() {
    this.#press = this.band = this.#firstCorner = null;
    this.#editor.setDraft([]);
    this.#hover();
  }

  get #view() {
    return this.#editor.viewer.openView;
  }

  /** @template {MouseEvent} E @param {E} event @param {(event: E, at: Point) => unknown} handle */
  #track(event, handle) {
    if (!this.#editor.viewer.view || !this.#editor.photo) return;
    const { left, top } = this.#element.getBoundingClientRect();
    this.at = [event.clientX - left, event.clientY - top];
    handle.call(this, event, this.at);
    this.#hover();
  }

  /** @param {PointerEvent} event @param {Point} at */
  #down(event, at) {
    if (this.#press) return;
    event.preventDefault();
    this.#element.focus({ preventScroll: true });
    this.#element.setPointerCapture(event.pointerId);
    this.#press = { id: event.pointerId, from: at, last: at, ...this.#gesture(event, at) };
  }

  /** @param {PointerEvent} event @param {Point} at */
  #move(event, at) {
    const [press, point] = [this.#press, this.#view.toImage(at)];
    if (this.#firstCorner) this.band = between(this.#firstCorner, point);
    if (press?.id !== event.pointerId) return;
    press.isDrag ||= Math.hypot(...difference(at, press.from)) >= CLICK_TRAVEL;
    if (!press.isDrag) return;
    press.drag?.(point, difference(at, press.last));
    press.last = at;
  }

  /** @param {PointerEvent} event @param {Point} at */
  #up(event, at) {
    this.#move(event, at);
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    this.#press = null;
    if (press.isDrag) press.drop?.();
    else press.click?.(event, at);
    if (!this.#firstCorner) this.band = null;
  }

  /** @param {WheelEvent} event @param {Point} at */
  #wheel(event, at) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
    const step = -pixels * (event.ctrlKey ? ZOOM_PER_PINCH_PIXEL : ZOOM_PER_WHEEL_PIXEL);
    const factor = Math.exp(clamp(step, -MOST_ZOOM_PER_EVENT, MOST_ZOOM_PER_EVENT));
    this.#editor.viewer.show(this.#view.zoomed(factor, at));
  }

  /** @param {PointerEvent} event @param {Point} at @returns {Gesture} */
  #gesture(event, at) {
    const from = this.#view.toImage(at);
    /** @type {Gesture["drag"]} */
    const pan = (_, move) => this.#editor.viewer.show(this.#view.panned(move));
    if (event.button !== 0) return { drag: pan };
    if (this.#editor.isDrawing) return this.#drawing(from);
    const click = this.#pick.bind(this);
    if (event.shiftKey) return { ...this.#banding(from), click };
    const grip = this.#grip(at);
    return grip ? { ...this.#adjusting(grip, from), click } : { drag: pan, click };
  }

  /** @param {Point} from @returns {Gesture} */
  #drawing(from) {
    const corner = this.#firstCorner ?? from;
    const drop = () => draw(this.#editor, this.band);
    const click = this.#firstCorner ? drop : () => (this.#firstCorner = from);
    return { drag: (point) => (this.band = between(corner, point)), drop, click };
  }

  /** @param {Point} from @returns {Gesture} */
  #banding(from) {
    const editor = this.#editor;
    /** @param {Shape} shape */
    const isInside = ({ xyxy: [x1, y1, x2, y2] }) =>
      this.band && holds(this.band, [x1, y1]) && holds(this.band, [x2, y2]);
    return {
      drag: (point) => (this.band = between(from, point)),
      drop: () => editor.select([...editor.selected, ...editor.shapes.filter(isInside)]),
    };
  }

  /** @param {Grip} grip @param {Point} from @returns {Gesture} */
  #adjusting({ shape, handle }, from) {
    const editor = this.#editor;
    const { size } = this.#view;
    // What another window saves during the drag has not been seen by this hand.
    const base = editor.openPhoto.revision;
    const shapes = editor.selection.has(shape.key) && !handle ? editor.selected : [shape];
    const all = enclosing(shapes.map(({ xyxy }) => xyxy));
    /** @param {Point} point */
    const drag = (point) => {
      if (!editor.selection.has(shape.key)) editor.select([shape]);
      const move = difference(point, from);
      /** @param {Xyxy} xyxy */
      const adjusted = (xyxy) =>
        handle
          ? clipped(resized(xyxy, handle, move), [0, 0, ...size])
          : shifted(xyxy, moveWithin(all, move, size));
      editor.setDraft(shapes.map(({ key, xyxy }) => [key, adjusted(xyxy)]));
    };
    return { drag, drop: () => place(editor, shapes, base) };
  }

  /** @param {PointerEvent} release @param {Point} at */
  #pick({ shiftKey, ctrlKey, metaKey }, at) {
    const editor = this.#editor;
    const candidates = this.#shapesAt(at);
    if (!(shiftKey || ctrlKey || metaKey)) {
      return editor.select(candidates.length ? [nextPick(candidates, editor.selection)] : []);
    }
    const others = editor.selected.filter((shape) => shape !== candidates[0]);
    const isNew = others.length === editor.selected.length;
    editor.select(isNew ? [...others, ...candidates.slice(0, 1)] : others);
  }

  /** @param {Point} at */
  #shapesAt(at) {
    return this.#editor.isPeeking ? [] : shapesAt(this.#editor.shapes, this.#view, at);
  }

  /**
   * What a drag from `at` would move or resize, or null if it would pan.
   * @param {Point} at @returns {Grip | null}
   */
  #grip(at, candidates = this.#shapesAt(at)) {
    const { selected, selection, isPeeking } = this.#editor;
    /** @param {Shape} shape */
    const placeOf = (shape) => this.#view.toScreen(shape.xyxy);
    const chosenHandle = selected.length === 1 && !isPeeking && handleAt(placeOf(selected[0]), at);
    if (chosenHandle) return { shape: selected[0], handle: chosenHandle };
    // Adjusting a prediction accepts it, so that takes selecting it first.
    const shape =
      candidates.find(({ key }) => selection.has(key)) ??
      candidates.find(({ kind }) => kind === "box");
    if (!shape) return null;
    const xyxy = placeOf(shape);
    /** @type {Xyxy} */
    const port = [0, 0, ...this.#view.port];
    const handle = selected.length < 2 && hasRoomForHandles(xyxy) ? handleAt(xyxy, at) : null;
    const fillsView = area(clipped(xyxy, port)) > area(port) / 2;
    return !handle && fillsView && !selection.has(shape.key) ? null : { shape, handle };
  }

  #hover() {
    const isFree = this.#editor.viewer.view && !this.#press && !this.#editor.isDrawing;
    const at = isFree ? this.at : null;
    const candidates = at ? this.#shapesAt(at) : [];
    const grip = at && this.#grip(at, candidates);
    this.hovered = candidates[0] ?? null;
    if (!this.#press) this.#element.style.cursor = this.#cursor(grip);
    this.emit("change");
  }

  /** @param {Grip | null} grip */
  #cursor(grip) {
    if (this.#editor.isDrawing) return "crosshair";
    if (grip) return grip.handle ? cursorFor(grip.handle) : "move";
    return this.hovered ? "pointer" : "grab";
  }
}

/** @param {Point} a @param {Point} b @returns {Point} */
const difference = (a, b) => [a[0] - b[0], a[1] - b[1]];
