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

// A press that travels less than this many pixels is a click.
const CLICK_TRAVEL = 3;
const ZOOM_PER_WHEEL_PIXEL = 0.0025;
// Browsers report a trackpad's pinch as a slow wheel with Ctrl held.
const ZOOM_PER_PINCH_PIXEL = 0.012;
const MOST_ZOOM_PER_EVENT = 0.5;
const PIXELS_PER_WHEEL_LINE = 33;

/**
 * Emits `change`. A *gesture* is `{ drag(point, screenMove), drop(point), click(event) }`, each
 * optional, with points in image space so that the wheel can turn in the middle of it.
 */
export class Pointer extends Emitter {
  /** In screen space, or null when outside. */
  at = null;
  hovered = null;
  /** The rectangle being drawn or selected with, in image space. */
  band = null;
  #element;
  #editor;
  #press = null;
  // Of a box drawn with two clicks.
  #firstCorner = null;

  constructor(element, editor) {
    super();
    this.#element = element;
    this.#editor = editor;
    const listen = (name, handle) =>
      element.addEventListener(name, (event) => this.#track(event, handle), { passive: false });
    listen("pointerdown", this.#down);
    listen("pointermove", this.#move);
    listen("pointerup", this.#up);
    listen("pointercancel", this.cancel);
    listen("pointerleave", () => (this.at = null));
    listen("wheel", this.#wheel);
    listen("contextmenu", (event) => event.preventDefault());
    editor.on("opening mode", () => this.cancel());
    editor.on("shapes selection", () => this.#hover());
    editor.viewer.on("view", () => this.#hover());
  }

  /** Abandon the gesture under way. */
  cancel() {
    this.#press = this.band = this.#firstCorner = null;
    this.#editor.setDraft([]);
    this.#hover();
  }

  get #view() {
    return this.#editor.viewer.view;
  }

  #track(event, handle) {
    if (!this.#view || !this.#editor.photo) return;
    const { left, top } = this.#element.getBoundingClientRect();
    const before = this.at;
    this.at = [event.clientX - left, event.clientY - top];
    handle.call(this, event, before);
    this.#hover();
  }

  #down(event) {
    if (this.#press) return;
    event.preventDefault();
    this.#element.focus({ preventScroll: true });
    this.#element.setPointerCapture(event.pointerId);
    this.#press = { id: event.pointerId, from: this.at, last: this.at, ...this.#gesture(event) };
  }

  #move(event) {
    const [press, point] = [this.#press, this.#view.toImage(this.at)];
    if (this.#firstCorner) this.band = between(this.#firstCorner, point);
    if (press?.id !== event.pointerId) return;
    press.isDrag ||= Math.hypot(...difference(this.at, press.from)) >= CLICK_TRAVEL;
    if (!press.isDrag) return;
    press.drag?.(point, difference(this.at, press.last));
    press.last = this.at;
  }

  #up(event) {
    this.#move(event);
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    this.#press = null;
    if (press.isDrag) press.drop?.();
    else press.click?.(event);
    if (!this.#firstCorner) this.band = null;
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
    const step = -pixels * (event.ctrlKey ? ZOOM_PER_PINCH_PIXEL : ZOOM_PER_WHEEL_PIXEL);
    const factor = Math.exp(clamp(step, -MOST_ZOOM_PER_EVENT, MOST_ZOOM_PER_EVENT));
    this.#editor.viewer.show(this.#view.zoomed(factor, this.at));
  }

  #gesture(event) {
    const from = this.#view.toImage(this.at);
    const pan = (_, move) => this.#editor.viewer.show(this.#view.panned(move));
    if (event.button !== 0) return { drag: pan };
    if (this.#editor.isDrawing) return this.#drawing(from);
    const click = (release) => this.#pick(release);
    if (event.shiftKey) return { ...this.#banding(from), click };
    const grip = this.#grip();
    return grip ? { ...this.#adjusting(grip, from), click } : { drag: pan, click };
  }

  #drawing(from) {
    const corner = this.#firstCorner ?? from;
    const drop = () => draw(this.#editor, this.band);
    const click = this.#firstCorner ? drop : () => (this.#firstCorner = from);
    return { drag: (point) => (this.band = between(corner, point)), drop, click };
  }

  #banding(from) {
    const editor = this.#editor;
    const isInside = ({ xyxy }) => holds(this.band, xyxy) && holds(this.band, xyxy.slice(2));
    return {
      drag: (point) => (this.band = between(from, point)),
      drop: () => editor.select([...editor.selected, ...editor.shapes.filter(isInside)]),
    };
  }

  #adjusting({ shape, handle }, from) {
    const editor = this.#editor;
    const { size } = this.#view;
    // What another window saves during the drag has not been seen by this hand.
    const base = editor.photo.revision;
    const shapes = editor.selection.has(shape.key) && !handle ? editor.selected : [shape];
    const all = enclosing(shapes.map(({ xyxy }) => xyxy));
    const drag = (point) => {
      if (!editor.selection.has(shape.key)) editor.select([shape]);
      const move = difference(point, from);
      const adjusted = (xyxy) =>
        handle
          ? clipped(resized(xyxy, handle, move), [0, 0, ...size])
          : shifted(xyxy, moveWithin(all, move, size));
      editor.setDraft(shapes.map(({ key, xyxy }) => [key, adjusted(xyxy)]));
    };
    return { drag, drop: () => place(editor, shapes, base) };
  }

  #pick({ shiftKey, ctrlKey, metaKey }) {
    const editor = this.#editor;
    const candidates = this.#shapesHere();
    if (!(shiftKey || ctrlKey || metaKey)) {
      return editor.select(candidates.length ? [nextPick(candidates, editor.selection)] : []);
    }
    const others = editor.selected.filter((shape) => shape !== candidates[0]);
    const isNew = others.length === editor.selected.length;
    editor.select(isNew ? [...others, ...candidates.slice(0, 1)] : others);
  }

  #shapesHere() {
    return this.#editor.isPeeking ? [] : shapesAt(this.#editor.shapes, this.#view, this.at);
  }

  /** What a drag from here would move or resize: `{ shape, handle }`, or null if it would pan. */
  #grip(candidates = this.#shapesHere()) {
    const { selected, selection, isPeeking } = this.#editor;
    const placeOf = (shape) => this.#view.toScreen(shape.xyxy);
    const chosenHandle =
      selected.length === 1 && !isPeeking && handleAt(placeOf(selected[0]), this.at);
    if (chosenHandle) return { shape: selected[0], handle: chosenHandle };
    // Adjusting a prediction accepts it, so that takes selecting it first.
    const shape =
      candidates.find(({ key }) => selection.has(key)) ??
      candidates.find(({ kind }) => kind === "box");
    if (!shape) return null;
    const [xyxy, port] = [placeOf(shape), [0, 0, ...this.#view.port]];
    const handle = selected.length < 2 && hasRoomForHandles(xyxy) ? handleAt(xyxy, this.at) : null;
    const fillsView = area(clipped(xyxy, port)) > area(port) / 2;
    return !handle && fillsView && !selection.has(shape.key) ? null : { shape, handle };
  }

  #hover() {
    const isFree = this.at && this.#view && !this.#press && !this.#editor.isDrawing;
    const candidates = isFree ? this.#shapesHere() : [];
    const grip = isFree && this.#grip(candidates);
    this.hovered = candidates[0] ?? null;
    if (!this.#press) this.#element.style.cursor = this.#cursor(grip);
    this.emit("change");
  }

  #cursor(grip) {
    if (this.#editor.isDrawing) return "crosshair";
    if (grip) return grip.handle ? cursorFor(grip.handle) : "move";
    return this.hovered ? "pointer" : "grab";
  }
}

const difference = (a, b) => [a[0] - b[0], a[1] - b[1]];
