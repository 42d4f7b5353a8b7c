/** Pan and zoom. The old drawing follows the hand until the server has drawn the new view. */

import { request, url } from "../editor/api.js";
import { showFailure } from "../editor/dom.js";
import { required, targetOf } from "../editor/narrowing.js";

/** @typedef {{ x: number, y: number }} MapPoint */

const SETTLE_MS = 150;
const DRAG_PIXELS = 4;
const METRES_PER_PIXEL = [0.005, 100_000];

/**
 * @param {{ element: HTMLElement, watch: (name: string, run: () => unknown) => void }} component
 */
export function attach({ element, watch }) {
  const svg = () => required(element.querySelector("svg"));
  const numbers = (text = "") => text.split(",").map(Number);
  /** @param {MouseEvent} event */
  const pointOf = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(svg().getScreenCTM()?.inverse());
  const centre = () => ({
    x: svg().viewBox.baseVal.width / 2,
    y: svg().viewBox.baseVal.height / 2,
  });
  let moved = new DOMMatrix();
  /** @type {MapPoint | null} */
  let grabbed = null;
  let timer = 0;
  let latest = 0;

  /** @param {DOMMatrix} step */
  function move(step) {
    latest += 1;
    moved = step.multiply(moved);
    element.querySelector(".ground")?.setAttribute("transform", String(moved));
    clearTimeout(timer);
    timer = setTimeout(() => draw(viewNow()), SETTLE_MS);
  }

  /** @param {number} factor @param {MapPoint} point */
  function zoom(factor, { x, y }) {
    const [finest, coarsest] = METRES_PER_PIXEL;
    const scale = viewNow().metres_per_pixel / factor;
    if (scale > finest && scale < coarsest) move(new DOMMatrix().scale(factor, factor, 1, x, y));
  }

  function viewNow() {
    const [latitude, longitude, metres] = numbers(svg().dataset.view);
    const [east, north] = numbers(svg().dataset.pixelsPerDegree);
    const { x, y } = moved.inverse().transformPoint(centre());
    return {
      latitude: Math.min(Math.max(latitude + (y - centre().y) / north, -90), 90),
      longitude: (longitude + (x - centre().x) / east) % 360,
      metres_per_pixel: metres / moved.a,
    };
  }

  /** @param {Partial<ReturnType<typeof viewNow>>} view */
  async function draw(view) {
    const asked = ++latest;
    const survey = element.querySelector(".map-tools")?.getAttribute("data-survey");
    const colouring = element.querySelector("select")?.value;
    const address = url("/map", { survey, colouring, ...view });
    const drawing = await request(address).then((response) => response.text(), showFailure);
    // Meanwhile a survey without positions may have been chosen, and that has no map.
    const map = element.querySelector(".flight-map");
    if (!drawing || !map || asked !== latest) return;
    map.outerHTML = drawing;
    moved = new DOMMatrix();
  }

  // Gradio's drawings are by severity, whatever has been chosen here.
  watch("value", () => element.querySelector("select")?.value === "status" && draw({}));
  element.addEventListener("change", () => draw(viewNow()));
  element.addEventListener("click", (event) => {
    const target = targetOf(event);
    if (target.dataset.zoom) zoom(Number(target.dataset.zoom), centre());
    if ("fit" in target.dataset) draw({});
  });
  element.addEventListener("wheel", (event) => {
    if (!targetOf(event).closest("svg")) return;
    event.preventDefault();
    zoom(2 ** (-event.deltaY / 300), pointOf(event));
  });
  element.addEventListener("pointerdown", (event) => {
    grabbed = targetOf(event).closest("svg") && pointOf(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (!grabbed || !event.buttons) return;
    const { x, y } = pointOf(event);
    const dragging = element.hasPointerCapture(event.pointerId);
    if (!dragging && Math.hypot(x - grabbed.x, y - grabbed.y) < DRAG_PIXELS) return;
    // The capture also keeps the end of a drag from counting as a click on a photo.
    element.setPointerCapture(event.pointerId);
    move(new DOMMatrix().translate(x - grabbed.x, y - grabbed.y));
    grabbed = { x, y };
  });
  element.addEventListener("dragstart", (event) => event.preventDefault());
}
