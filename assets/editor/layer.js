/** The canvas of boxes and predictions. What changes with every pointer move is in `overlay.js`. */

import { cleared, LOOKS, lookOf, oncePerFrame, outline, tagPlace, tags } from "./paint.js";
import { touches } from "./rectangles.js";
import { isShown, VERDICTS } from "./shapes.js";

/** @import { Editor } from "./editor.js" */
/** @import { Tag } from "./paint.js" */
/** @import { Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */
/** @import { View } from "./view.js" */

// With more shapes in sight, labels would hide the photo.
const MOST_TAGGED = 80;
// With more, a moving view slides the last drawing along, and redraws it when the view rests.
const CROWD = 400;
const REST_MS = 70;

export class Layer {
  #canvas;
  #editor;
  /** @type {View | null} */
  #drawnView = null;
  #isCrowded = false;
  #isStale = true;
  #resting = 0;
  #update = oncePerFrame(() => (this.#isCrowded && !this.#isStale ? this.#slide() : this.#draw()));

  /** @param {HTMLCanvasElement} canvas @param {Editor} editor */
  constructor(canvas, editor) {
    this.#canvas = canvas;
    this.#editor = editor;
    editor.viewer.on("view", this.#update);
    editor.on(["shapes", "lifted"], () => this.#redraw());
  }

  #redraw() {
    this.#isStale = true;
    this.#update();
  }

  #slide() {
    const [view, drawn] = [this.#editor.viewer.view, this.#drawnView];
    if (!view || !drawn) return this.#draw();
    const [x, y] = view.toScreen(drawn.toImage([0, 0]));
    this.#canvas.style.transform = `translate(${x}px, ${y}px) scale(${view.scale / drawn.scale})`;
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.#redraw(), REST_MS);
  }

  #draw() {
    const { viewer, shapes, draft } = this.#editor;
    const view = viewer.view;
    const context = cleared(this.#canvas, view?.port ?? [1, 1]);
    const visible = view?.visible;
    const inSight = shapes.filter(
      ({ key, xyxy }) => visible && touches(xyxy, visible) && !draft.has(key),
    );
    this.#canvas.style.transform = "";
    this.#drawnView = view;
    this.#isCrowded = inSight.length > CROWD;
    this.#isStale = false;
    if (!view) return;
    for (const look of Object.values(LOOKS)) {
      const alike = inSight.filter((shape) => lookOf(shape) === look);
      outline(
        context,
        alike.map(({ xyxy }) => view.toScreen(xyxy)),
        look,
        this.#isCrowded,
      );
    }
    if (inSight.length > MOST_TAGGED) return;
    /** @type {Xyxy[]} */
    const taken = [];
    // Where labels would cover one another, those of things to decide win.
    for (const shape of inSight.toSorted((a, b) => Number(b.undecided) - Number(a.undecided))) {
      const labels = this.#labels(shape);
      const place = tagPlace(context, labels, shape.kind, view.toScreen(shape.xyxy), view.port);
      if (!labels.length || taken.some((other) => touches(other, place))) continue;
      taken.push(place);
      tags(context, labels, place);
    }
  }

  /**
   * Only what tells this shape from the others: no class if there is one, and no "match".
   * @param {Shape} shape @returns {Tag[]}
   */
  #labels(shape) {
    const editor = this.#editor;
    const { name, colour } = editor.classOf(shape.classId);
    const className = editor.classes.length > 1 && name;
    if (shape.kind === "box") {
      return [
        className && { text: className, colour },
        shape.verdict === "miss" && { text: VERDICTS.miss.label, colour: "#f59e0b" },
        editor.badges.get(shape.id),
      ].flatMap((label) => label || []);
    }
    if (shape.rejectionId) return [{ text: "rejected", colour: "#475569" }];
    if (!shape.undecided) return [];
    const verdict =
      isShown(shape.verdict) && shape.verdict !== "proposal" && VERDICTS[shape.verdict].label;
    const text = [verdict, className, shape.score?.toFixed(2)].filter(Boolean).join(" ");
    return [{ text, colour: "#dc2626" }];
  }
}
