/** One photo's pixels. OpenSeadragon fetches and draws its tiles; where to look is up to us. */

import { request, url } from "./api.js";
import { h } from "./dom.js";
import { Emitter } from "./emitter.js";
import { TILE_SIZE } from "./view.js";

const RETRY_MS = 2000;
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

export function tileUrl(photo, [level, column, row]) {
  return url(`/photos/${photo.id}/tiles/${level}/${column}/${row}`, { v: photo.fingerprint });
}

/** Emits `change` when `sharpness` may be new. It draws while hidden, too. */
export class Sheet extends Emitter {
  element = h("div", { class: "sheet" });
  /** Why tiles failed, as a sentence. */
  failure = "";
  #isSharp = false;
  #photo;
  #view;
  #dragon;
  #image = null;
  #timer = 0;

  /** No tile is asked for until `delay` milliseconds have passed. */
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

  /** Loading, sharp or failed. */
  get sharpness() {
    return this.failure ? "failed" : this.#isSharp ? "sharp" : "loading";
  }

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
        getTileUrl: (level, column, row) => tileUrl(photo, [native - level, column, row]),
      },
      success: ({ item }) => {
        if (!this.element.isConnected) return;
        if (this.#image) this.#dragon.world.removeItem(this.#image);
        this.#image = item;
        this.failure = "";
        this.#aim();
      },
    });
  }

  /** An image element hides the server's reason, so ask for it, and go on asking until it works. */
  async #failed(address) {
    if (this.failure || !this.#image) return;
    this.failure = "The photo could not be loaded.";
    for (let reason; this.#image && (reason = await reasonAgainst(address));) {
      this.failure = reason;
      this.emit("change");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (this.#image) this.#timer = setTimeout(() => this.#addImage(), RETRY_MS / 10);
  }

  #setSharp(isSharp) {
    this.#isSharp = isSharp;
    this.emit("change");
  }
}

function reasonAgainst(address) {
  return request(address).then(
    () => "",
    (error) => error.message,
  );
}
