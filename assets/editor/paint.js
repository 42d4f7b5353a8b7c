/** How shapes look on a canvas. Rectangles are in screen space. */

import { required } from "./narrowing.js";
import { clamp } from "./rectangles.js";

/** @import { Point, Size, Xyxy } from "./rectangles.js" */
/** @import { Shape } from "./shapes.js" */

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ colour: string, width: number, dash: number[] }} Look */
/** @typedef {{ text: string, colour: string }} Tag */

const HALO = "rgba(0, 0, 0, 0.45)";
const TAG_HEIGHT = 16;

/** From bottom to top. They differ in line too, for those who cannot tell the colours apart. */
export const LOOKS = {
  ignored: { colour: "#cbd5e1", width: 1, dash: [] },
  rejected: { colour: "#f1f5f9", width: 2, dash: [2, 3] },
  truth: { colour: "#3b8bff", width: 2, dash: [] },
  settled: { colour: "#ff4747", width: 1, dash: [3, 4] },
  undecided: { colour: "#ff4747", width: 2, dash: [7, 4] },
};

/** @param {Shape} shape @returns {Look} */
export function lookOf(shape) {
  if (shape.kind === "box") return shape.ignored ? LOOKS.ignored : LOOKS.truth;
  if (shape.rejectionId) return LOOKS.rejected;
  return shape.undecided ? LOOKS.undecided : LOOKS.settled;
}

/**
 * Empty a canvas that is `size` CSS pixels large, and give its context in those units.
 * @param {HTMLCanvasElement} canvas @param {Size} size
 */
export function cleared(canvas, size) {
  const [width, height] = size.map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = required(canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "600 11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

/**
 * `plain` leaves out the dark edge that sets a line off from the sky, for speed.
 * @param {Context} context @param {Xyxy[]} rectangles @param {Look} look
 */
export function outline(context, rectangles, { colour, width, dash }, plain = false) {
  const passes = plain
    ? [[colour, 1]]
    : [
        [HALO, width + 1],
        [colour, width],
      ];
  const offset = plain || width % 2 ? 0.5 : 0;
  /** @param {number} value */
  const crisp = (value) => Math.round(value) + offset;
  context.setLineDash(dash);
  for (const [style, lineWidth] of passes) {
    Object.assign(context, { strokeStyle: style, lineWidth });
    for (const xyxy of rectangles) {
      const [x1, y1, x2, y2] = xyxy.map(crisp);
      context.strokeRect(x1, y1, x2 - x1, y2 - y1);
    }
  }
}

/**
 * A row of labels from their top left corner.
 * @param {Context} context @param {Tag[]} labels @param {Point | Xyxy} corner
 */
export function tags(context, labels, [x, y]) {
  const top = Math.round(y);
  let left = Math.round(x);
  for (const { text, colour } of labels) {
    const width = tagWidth(context, text);
    context.fillStyle = colour;
    context.fillRect(left, top, width, TAG_HEIGHT);
    context.fillStyle = inkOn(context.fillStyle);
    context.fillText(text, left + 4, top + TAG_HEIGHT / 2 + 0.5);
    left += width + 1;
  }
}

/**
 * A box's labels stand on it and a prediction's hang under it, so a pair never collides.
 * @param {Context} context
 * @param {Tag[]} labels
 * @param {Shape["kind"]} kind
 * @param {Xyxy} xyxy
 * @param {Size} port
 * @returns {Xyxy}
 */
export function tagPlace(context, labels, kind, [x1, y1, , y2], port) {
  const width = labels.reduce((sum, { text }) => sum + tagWidth(context, text) + 1, 0);
  const left = clamp(x1 - 1, 0, port[0] - width);
  const top = clamp(kind === "box" ? y1 - TAG_HEIGHT - 1 : y2 + 2, 0, port[1] - TAG_HEIGHT);
  return [left, top, left + width, top + TAG_HEIGHT];
}

/** @param {Context} context @param {string} text */
function tagWidth(context, text) {
  return Math.ceil(context.measureText(text).width) + 8;
}

/** @param {string} hexColour */
function inkOn(hexColour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(hexColour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150 ? "#111827" : "#fff";
}

/**
 * A function that calls `draw` once before the next frame, however often it is called.
 * @param {() => unknown} draw
 */
export function oncePerFrame(draw) {
  let requested = 0;
  return () => {
    if (requested) return;
    requested = requestAnimationFrame(() => {
      requested = 0;
      draw();
    });
  };
}
