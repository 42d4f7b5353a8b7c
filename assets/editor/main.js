/** Builds the editor in its root element, and wires the parts together. */

import { install as installClasses } from "../classes/index.js";
import { install as installFindings } from "../findings/index.js";
import { install as installWall } from "../wall/index.js";
import { showTab } from "../window/tabs.js";
import { fetchAhead } from "./ahead.js";
import { get, request } from "./api.js";
import { greetOnReturn, openAsked } from "./arrival.js";
import { addCommands } from "./commands.js";
import { Decisions } from "./decisions.js";
import { button, fill, h } from "./dom.js";
import { Editor } from "./editor.js";
import { Keys } from "./keys.js";
import { Lane } from "./lane.js";
import { Layer } from "./layer.js";
import { followLinks } from "./links.js";
import { targetOf } from "./narrowing.js";
import { showOverlay } from "./overlay.js";
import { banners } from "./panels/banners.js";
import { details } from "./panels/details.js";
import { showHelp } from "./panels/help.js";
import { lightControls } from "./panels/light.js";
import { Queue } from "./panels/queue.js";
import { statusbar } from "./panels/statusbar.js";
import { toolbar } from "./panels/toolbar.js";
import { Pointer } from "./pointer.js";
import { Viewer } from "./viewer.js";

// Findings add their actions to the wall, so they come after it.
const PLUGINS = [installWall, installClasses, installFindings];

/** @param {HTMLElement} root */
export async function start(root) {
  const [identity, classes] = await Promise.all([get("/identity"), get("/classes")]);
  const [pixels, boxes, overlay] = [h("div"), h("canvas"), h("canvas")];
  const viewport = h(
    "div",
    { class: "viewport", tabindex: -1, role: "application", "aria-label": "Photo" },
    pixels,
    boxes,
    overlay,
  );
  const viewer = new Viewer(pixels);
  const keys = new Keys(root, viewport);
  const lane = new Lane(
    (url) => request(url).then((response) => response.blob()),
    () => !viewer.isBusy,
  );
  const editor = new Editor({ root, identity, viewer, lane, keys });
  const decisions = new Decisions(editor);
  const pointer = new Pointer(viewport, editor);

  addCommands(editor, decisions, pointer);
  fill(
    root,
    new Queue(editor).element,
    stage(editor, keys, viewport, pixels),
    details(editor, decisions),
    welcome(editor),
  );
  new Layer(boxes, editor);
  showOverlay(overlay, editor, pointer);
  for (const install of PLUGINS) install(editor);
  reflect(editor);
  keepFocus(root, viewport);
  followLinks(editor);
  fetchAhead(editor);
  greetOnReturn(editor, viewport);
  editor.setClasses(classes);

  viewer.measure();
  await openAsked(editor);
  await editor.refresh();
}

/**
 * @param {Editor} editor
 * @param {Keys} keys
 * @param {HTMLElement} viewport
 * @param {HTMLElement} pixels
 */
function stage(editor, keys, viewport, pixels) {
  const light = lightControls(pixels);
  const help = () => showHelp(keys.bindings);
  editor.addKey({
    keys: ["I"],
    label: "Brightness and contrast",
    group: "Look",
    run: light.toggle,
  });
  editor.addKey({ keys: [], shown: ["Alt+1–6"], label: "Go to a tab", group: "Review" });
  editor.addKey({ keys: ["?"], label: "This help", group: "Look", run: help });
  return h(
    "section",
    { class: "stage" },
    toolbar(editor, { toggleLight: light.toggle, showHelp: help }),
    h("div", { class: "frame" }, viewport, banners(editor), light.element),
    statusbar(editor),
  );
}

/** @param {Editor} editor */
function welcome(editor) {
  const element = h(
    "div",
    { class: "welcome", hidden: true },
    h("h2", {}, "No photos to review yet"),
    h("p", {}, "Import a flight, or add the demo survey to try Lineside out."),
    button("Go to Photos", () => showTab("Photos"), { class: "primary" }),
  );
  editor.on("pulse", ({ pulse }) => {
    if (pulse) element.hidden = pulse.photos > 0;
  });
  return element;
}

/** The root's attributes, for style sheets, tests and other tabs. @param {Editor} editor */
function reflect(editor) {
  const { root, viewer, outbox } = editor;
  viewer.on("sharpness", (sharpness) => (root.dataset.view = sharpness));
  outbox.on("change", () => (root.dataset.save = outbox.state));
  editor.on("opened", ({ id }) => (root.dataset.photo = String(id)));
  editor.on("opening", () => delete root.dataset.photo);
  editor.on("mode", () => root.classList.toggle("peeking", editor.isPeeking));
  root.dataset.save = outbox.state;
}

/**
 * After the mouse has used a control, the keys belong to the photo again.
 * @param {HTMLElement} root @param {HTMLElement} viewport
 */
function keepFocus(root, viewport) {
  const focus = () =>
    document.querySelector("dialog:modal") || viewport.focus({ preventScroll: true });
  let isByMouse = false;
  addEventListener("pointerdown", () => (isByMouse = true), { capture: true });
  addEventListener("keydown", () => (isByMouse = false), { capture: true });
  // Before the control acts, so that a dialog that it opens gives the focus back to the photo.
  addEventListener(
    "click",
    (event) => isByMouse && !targetOf(event).closest(".ls-input, .verdict label") && focus(),
    { capture: true },
  );
  root.addEventListener("change", ({ target }) => {
    if (isByMouse || (target instanceof HTMLInputElement && target.type === "text")) focus();
  });
}
