/** The photo's pixels. OpenSeadragon fetches and draws tiles; where to look is decided here. */

import { request, url } from "./api.js";
import { Emitter } from "./emitter.js";
import { TILE_SIZE, View } from "./view.js";

// Photos that are only leafed past are not worth a decode.
const LEAFING_MS = 90;
const RETRY_MS = 3000;

function tileUrl(photo, [level, column, row]) {
  return url(`/photos/${photo.id}/tiles/${level}/${column}/${row}`, { v: photo.fingerprint });
}

/** Emits `view` when it moves, and `sharpness` when that is loading, sharp or failed anew. */
export class Viewer extends Emitter {
  view = null;
  sharpness = "loading";
  /** Why tiles failed, as a sentence. */
  failure = "";
  #photo = null;
  #image = null;
  #port = [1, 1];
  #timer = 0;
  #dragon;

  constructor(element) {
    super();
    this.#dragon = OpenSeadragon({
      element,
      drawer: "canvas",
      showNavigationControl: false,
      mouseNavEnabled: false,
      keyboardNavEnabled: false,
      tabIndex: -1,
      immediateRender: true,
      preserveViewport: true,
      preserveImageSizeOnResize: true,
      maxTilesPerFrame: 24,
      smoothTileEdgesMinZoom: Infinity,
    });
    this.#dragon.addHandler("update-viewport", () => this.#drawn());
    this.#dragon.addHandler("tile-load-failed", (event) => this.#failed(event));
    // OpenSeadragon goes on to choose a view of its own for the new size.
    this.#dragon.addHandler("resize", () => queueMicrotask(() => this.show(this.view)));
    new ResizeObserver(() => this.measure()).observe(element);
  }

  /** Whether tiles for the screen are on their way. */
  get isBusy() {
    return Boolean(this.#photo) && this.sharpness === "loading";
  }

  fitted(photo) {
    return View.fitted([photo.width, photo.height], this.#port);
  }

  tileUrls(photo, view = this.fitted(photo)) {
    return view.tiles(devicePixelRatio).map((tile) => tileUrl(photo, tile));
  }

  open(photo, { leafing = false } = {}) {
    this.close();
    this.#photo = photo;
    this.show(this.fitted(photo));
    if (leafing) this.#timer = setTimeout(() => this.#addImage(), LEAFING_MS);
    else this.#addImage();
  }

  close() {
    clearTimeout(this.#timer);
    this.#dragon.world.removeAll();
    this.#dragon.forceRedraw();
    this.#photo = this.#image = this.view = null;
    this.failure = "";
    this.#setSharpness("loading");
    this.emit("view");
  }

  show(view) {
    if (!view) return;
    this.view = view;
    const [left, top] = view.toImage([0, 0]);
    const bounds = [left, top, ...view.port.map((side) => side / view.scale)];
    this.#dragon.viewport.fitBounds(new OpenSeadragon.Rect(...bounds.map((side) => side / view.size[0])), true);
    this.#dragon.forceRedraw();
    if (!this.failure) this.#setSharpness("loading");
    this.emit("view");
  }

  measure() {
    const { clientWidth, clientHeight } = this.#dragon.element;
    // Nothing has a size while another tab is showing.
    if (!clientWidth || !clientHeight) return;
    this.#port = [clientWidth, clientHeight];
    this.show(this.view?.resized(this.#port));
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
        minLevel: Math.max(native - this.view.fit.level(devicePixelRatio), 0),
        getTileUrl: (level, column, row) => tileUrl(photo, [native - level, column, row]),
      },
      success: ({ item }) => {
        if (photo !== this.#photo) return this.#dragon.world.removeItem(item);
        if (this.#image) this.#dragon.world.removeItem(this.#image);
        this.#image = item;
        this.failure = "";
        this.show(this.view);
      },
    });
  }

  #drawn() {
    if (this.failure || !this.#image) return;
    const sharp = this.#image.getFullyLoaded();
    this.#setSharpness(sharp ? "sharp" : "loading");
  }

  #failed({ tile, tiledImage }) {
    if (tiledImage !== this.#image || this.failure) return;
    this.failure = "The photo could not be loaded.";
    this.#retry(tile.getUrl(), tiledImage);
  }

  /** An image element hides the server's reason, so ask for it, and go on asking until it works. */
  async #retry(address, image) {
    const failure = await request(address).then(() => "", (error) => error.message);
    if (image !== this.#image) return;
    this.failure = failure || this.failure;
    this.#setSharpness("failed");
    const again = failure ? () => this.#retry(address, image) : () => this.#addImage();
    this.#timer = setTimeout(again, failure ? RETRY_MS : LEAFING_MS);
  }

  #setSharpness(sharpness) {
    if (sharpness === this.sharpness && sharpness !== "failed") return;
    this.sharpness = sharpness;
    this.emit("sharpness", sharpness);
  }
}
