/** One photo's pixels. OpenSeadragon fetches and draws its tiles; where to look is up to us. */

import { request, url } from "./api.js";
import { h } from "./dom.js";
import { Emitter } from "./emitter.js";
import { TILE_SIZE } from "./view.js";

/** @import { Photo } from "./protocol.js" */
/** @import { Tile, View } from "./view.js" */

/** @typedef {"loading" | "sharp" | "failed"} Sharpness */

const RETRY_MS = 2000;
/** @type {OpenSeadragon.Options} */
const OPTIONS = {
  drawer: "canvas",
  showNavigationControl: false,
  mouseNavEnabled: false,
  keyboardNavEnabled: false,
  tabIndex: -1,
  immediateRender: true,
  preserveViewport: true,
  preserveImageSizeOnResize: true,
  maxTilesPerFrame: 24,
  maxImageCacheCount: 120,
  smoothTileEdgesMinZoom: Infinity,
};

/** @param {Photo} photo @param {Tile} tile */
export function tileUrl(photo, [level, column, row]) {
  return url(`/photos/${photo.id}/tiles/${level}/${column}/${row}`, { v: photo.fingerprint });
}

/** @typedef {{ change: [] }} SheetEvents */

/**
 * Emits `change` when `sharpness` may be new. It draws while hidden, too.
 * @extends {Emitter<SheetEvents>}
 */
export class Sheet extends Emitter {
  element = h("div", { class: "sheet" });
  /** Why tiles failed, as a sentence. */
  failure = "";
  #isSharp = false;
  #photo;
  #view;
  #dragon;
  /** @type {OpenSeadragon.TiledImage | null} */
  #image = null;
  #timer = 0;

  /**
   * No tile is asked for until `delay` milliseconds have passed.
   * @param {HTMLElement} parent @param {Photo} photo @param {View} view
   */
  constructor(parent, photo, view, delay = 0) {
    super();
    this.#photo = photo;
    this.#view = view;
    // OpenSeadragon takes a few frames to ask for its first tile. The server can decode meanwhile.
    if (!delay) {
      for (const tile of view.tiles(devicePixelRatio)) new Image().src = tileUrl(photo, tile);
    }
    parent.append(this.element);
    this.#dragon = OpenSeadragon({ element: this.element, ...OPTIONS });
    this.#dragon.addHandler("update-viewport", () =>
      this.#setSharp(Boolean(this.#image?.getFullyLoaded())),
    );
    this.#dragon.addHandler("tile-load-failed", ({ tile }) => this.#failed(tile.getUrl()));
    // OpenSeadragon goes on to choose a view of its own for the new size.
    this.#dragon.addHandler("resize", () => queueMicrotask(() => this.#aim()));
    this.#timer = setTimeout(() => this.#addImage(), delay);
  }

  /** @returns {Sharpness} */
  get sharpness() {
    return this.failure ? "failed" : this.#isSharp ? "sharp" : "loading";
  }

  /** @param {View} view */
  show(view) {
    if (view.equals(this.#view)) return;
    this.#view = view;
    this.#aim();
  }

  remove() {
    clearTimeout(this.#timer);
    this.#image = null;
    this.#dragon.destroy();
    this.element.remove();
  }

  #aim() {
    if (!this.#image) return;
    const view = this.#view;
    const bounds = [...view.toImage([0, 0]), ...view.port.map((side) => side / view.scale)];
    this.#dragon.viewport.fitBounds(
      new OpenSeadragon.Rect(...bounds.map((side) => side / view.size[0])),
      true,
    );
    this.#dragon.forceRedraw();
    this.#setSharp(false);
  }

  #addImage() {
    const photo = this.#photo;
    // OpenSeadragon counts levels up from one pixel; we count halvings of the original.
    const native = Math.ceil(Math.log2(Math.max(photo.width, photo.height)));
    this.#dragon.addTiledImage({
      tileSource: {
        width: photo.width,
        height: photo.height,
        tileSize: TILE_SIZE,
        maxLevel: native,
        // Nothing coarser than the fitted view is ever needed, so opening costs one decode.
        minLevel: Math.max(native - this.#view.fit.level(devicePixelRatio), 0),
        /** @param {number} level @param {number} column @param {number} row */
        getTileUrl: (level, column, row) => tileUrl(photo, [native - level, column, row]),
      },
      success: (event) => {
        // OpenSeadragon's types say that this is a DOM event.
        const { item } = /** @type {Event & { item: OpenSeadragon.TiledImage }} */ (event);
        if (!this.element.isConnected) return;
        if (this.#image) this.#dragon.world.removeItem(this.#image);
        this.#image = item;
        this.failure = "";
        this.#aim();
      },
    });
  }

  /**
   * An image element hides the server's reason, so ask for it, and go on asking until it works.
   * @param {string} address
   */
  async #failed(address) {
    if (this.failure || !this.#image) return;
    this.failure = "The photo could not be loaded.";
    while (this.#image) {
      const reason = await reasonAgainst(address);
      if (!reason) break;
      this.failure = reason;
      this.emit("change");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (this.#image) this.#timer = setTimeout(() => this.#addImage(), RETRY_MS / 10);
  }

  /** @param {boolean} isSharp */
  #setSharp(isSharp) {
    this.#isSharp = isSharp;
    this.emit("change");
  }
}

/** @param {string} address @returns {Promise<string>} */
function reasonAgainst(address) {
  return request(address).then(
    () => "",
    (error) => error.message,
  );
}
