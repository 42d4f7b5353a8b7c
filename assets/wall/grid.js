/** The tiles of the wall, and choosing among them. */

import { cropUrl } from "../editor/api.js";
import { h } from "../editor/dom.js";
import { required } from "../editor/narrowing.js";
import { CropLoader } from "./crops.js";
import { Selection } from "./selection.js";

/** @import { Editor } from "../editor/editor.js" */
/** @import { WallItem } from "../editor/protocol.js" */

// Least widths in CSS pixels. A crack needs a larger look than a false alarm.
const TILE_WIDTHS = [128, 176, 280, 440];
// Tiles stretch to fill their row.
const STRETCH = 1.4;

export class Grid {
  /** @type {WallItem[]} */
  items = [];
  selection = new Selection();
  element = h("div", {
    class: "wall-grid",
    role: "listbox",
    tabindex: 0,
    "aria-label": "Crops",
    "aria-multiselectable": "true",
  });
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();
  #loader = new CropLoader(this.element);
  #hooks;
  #size = 1;
  #namesClasses = false;

  /**
   * @param {{
   *   classOf: Editor["classOf"], open: (item: WallItem) => void, chose: () => void,
   *   nearEnd: () => void,
   * }} hooks
   */
  constructor(hooks) {
    this.#hooks = hooks;
    const { element } = this;
    element.addEventListener("scroll", () => {
      if (element.scrollTop + 1.5 * element.clientHeight > element.scrollHeight) hooks.nearEnd();
    });
  }

  get targets() {
    return this.selection.targets.map((index) => this.items[index]);
  }

  /** Tiles that stay keep their pictures, and stay chosen. @param {WallItem[]} items */
  show(items, namesClasses = this.#namesClasses) {
    this.#namesClasses = namesClasses;
    const chosen = new Set(this.items.filter((_, index) => this.selection.has(index)).map(keyOf));
    const former = this.#tiles;
    this.#tiles = new Map(
      items.map((item) => [keyOf(item), former.get(keyOf(item)) ?? this.#tile(item)]),
    );
    this.#forget([...former].filter(([key]) => !this.#tiles.has(key)).map(([, tile]) => tile));
    this.items = items;
    this.element.replaceChildren(...this.#tiles.values());
    const { cursor } = this.selection;
    this.selection.reset(items.length);
    for (const [index, item] of items.entries()) {
      if (chosen.has(keyOf(item))) this.selection.toggle(index);
    }
    this.selection.moveTo(cursor);
    this.#paint();
  }

  /** `way` is 1 for larger tiles and -1 for smaller. @param {1 | -1} way */
  zoom(way) {
    if (!TILE_WIDTHS[this.#size + way]) return;
    this.#size += way;
    this.element.style.setProperty("--tile", `${TILE_WIDTHS[this.#size]}px`);
    this.#forget(this.#tiles.values());
    this.#tiles.clear();
    this.show(this.items);
    this.reveal();
  }

  /** Change the selection, and show it. @param {(selection: Selection) => void} change */
  choose(change) {
    change(this.selection);
    this.#paint();
    this.reveal();
  }

  reveal() {
    this.element.children[this.selection.cursor]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} arrow @param {boolean} extending */
  step(arrow, extending) {
    const columns = getComputedStyle(this.element).gridTemplateColumns.split(" ").length;
    /** @type {Record<string, number>} */
    const steps = { "←": -1, "→": 1, "↑": -columns, "↓": columns };
    const index = this.selection.cursor + steps[arrow];
    this.choose((selection) => (extending ? selection.extendTo(index) : selection.moveTo(index)));
  }

  /** @param {Iterable<HTMLElement>} tiles */
  #forget(tiles) {
    for (const tile of tiles) this.#loader.drop(required(tile.querySelector("img")));
  }

  #paint() {
    [...this.element.children].forEach((tile, index) => {
      tile.ariaSelected = String(this.selection.has(index));
      tile.classList.toggle("cursor", index === this.selection.cursor);
    });
    this.#hooks.chose();
  }

  /** @param {WallItem} item */
  #tile(item) {
    const image = h("img", { alt: "", draggable: "false" });
    const pixels = Math.round(TILE_WIDTHS[this.#size] * STRETCH * Math.min(devicePixelRatio, 2));
    this.#loader.add(image, item.photo_id, cropUrl(item.photo_id, item.xyxy, pixels));
    /** @param {MouseEvent} event */
    const onclick = ({ shiftKey }) => {
      const index = [...this.element.children].indexOf(tile);
      this.choose((selection) => (shiftKey ? selection.extendTo(index) : selection.toggle(index)));
    };
    const { name, colour } = this.#hooks.classOf(item.class_id);
    const tile = h(
      "div",
      {
        class: "wall-tile",
        role: "option",
        "data-id": item.id,
        title: item.photo_name,
        onclick,
        ondblclick: () => this.#hooks.open(item),
      },
      h("div", { class: "wall-picture" }, framed(image, item)),
      h(
        "div",
        { class: "wall-caption" },
        item.score && h("b", {}, item.score.toFixed(2)),
        this.#namesClasses && h("span", { class: "ls-chip", style: `--tone: ${colour}` }, name),
        h("span", { class: "wall-photo" }, item.photo_name),
      ),
    );
    return tile;
  }
}

/** @param {WallItem} item */
function keyOf({ id, class_id, xyxy, score }) {
  return [id, class_id, xyxy, score].join();
}

/**
 * The crop in its own proportions, with the box drawn on it.
 * @param {HTMLImageElement} image @param {WallItem} item
 */
function framed(image, { window: [left, top, right, bottom], xyxy: [x1, y1, x2, y2] }) {
  const [width, height] = [right - left, bottom - top];
  const gaps = [
    (y1 - top) / height,
    (right - x2) / width,
    (bottom - y2) / height,
    (x1 - left) / width,
  ];
  return h(
    "div",
    { class: "wall-frame", style: `--shape: ${width / height}` },
    image,
    h("i", { style: `inset: ${gaps.map((gap) => `${100 * gap}%`).join(" ")}` }),
  );
}
