/**
 * Viewport maths. There are two spaces: *image*, in pixels of the upright original, and *screen*,
 * in CSS pixels from the viewport's top left corner.
 */

import { area, centre, clamp, clipped, perAxis, sides } from "./rectangles.js";

/** @import { Point, Size, Xyxy } from "./rectangles.js" */

/** @typedef {[level: number, column: number, row: number]} Tile */

export const TILE_SIZE = 512;
const MOST_SCALE = 40;
// What is zoomed to takes this share of the viewport, so that its surroundings show too.
const FRAMED_SHARE = 0.5;
const MOST_FRAMED_SCALE = 8;

/** Where a photo of `size` lies in a viewport of `port`. Every change gives a new view. */
export class View {
  /** @param {Size} size @param {Size} port @param {number} scale @param {Point} offset */
  constructor(size, port, scale, offset) {
    this.size = size;
    this.port = port;
    this.scale = scale;
    this.offset = offset;
  }

  /** @param {Size} size @param {Size} port */
  static fitted(size, port) {
    const scale = Math.min(port[0] / size[0], port[1] / size[1], MOST_SCALE);
    return new View(size, port, scale, [0, 0]).centredOn([size[0] / 2, size[1] / 2]);
  }

  get fit() {
    return View.fitted(this.size, this.port);
  }

  get isFitted() {
    return this.scale <= this.fit.scale;
  }

  /** The part of the photo that shows, in image space. */
  get visible() {
    return clipped(this.toImage([0, 0, ...this.port]), [0, 0, ...this.size]);
  }

  /** @param {View} other */
  equals({ scale, offset, port }) {
    return String([scale, offset, port]) === String([this.scale, this.offset, this.port]);
  }

  /** @template {Point | Xyxy} T @param {T} screen */
  toImage(screen) {
    return /** @type {T} */ (screen.map((value, i) => (value - this.offset[i % 2]) / this.scale));
  }

  /** @template {Point | Xyxy} T @param {T} image */
  toScreen(image) {
    return /** @type {T} */ (image.map((value, i) => value * this.scale + this.offset[i % 2]));
  }

  /** @param {Point} imagePoint */
  centredOn(imagePoint, scale = this.scale) {
    const offset = perAxis((i) => this.port[i] / 2 - imagePoint[i] * scale);
    return new View(this.size, this.port, scale, offset);
  }

  /** Any part of the photo can come to the middle, and no further. @param {Point} screenMove */
  panned(screenMove) {
    const middle = this.toImage(perAxis((i) => this.port[i] / 2 - screenMove[i]));
    return this.centredOn(perAxis((i) => clamp(middle[i], 0, this.size[i])));
  }

  /**
   * What lies under `screenPoint` stays there. Zooming right out ends fitted and centred.
   * @param {number} factor
   */
  zoomed(factor, screenPoint = centre([0, 0, ...this.port])) {
    const scale = Math.min(this.scale * factor, MOST_SCALE);
    if (scale <= this.fit.scale) return this.fit;
    const imagePoint = this.toImage(screenPoint);
    const offset = perAxis((i) => screenPoint[i] - imagePoint[i] * scale);
    return new View(this.size, this.port, scale, offset).panned([0, 0]);
  }

  /** @param {Xyxy} imageXyxy */
  framing(imageXyxy) {
    const room = sides(imageXyxy).map((side, i) => (this.port[i] * FRAMED_SHARE) / side);
    const scale = Math.min(...room, MOST_FRAMED_SCALE);
    return scale <= this.fit.scale ? this.fit : this.centredOn(centre(imageXyxy), scale);
  }

  /** @param {Size} port */
  resized(port) {
    const fit = View.fitted(this.size, port);
    if (this.isFitted || this.scale <= fit.scale) return fit;
    return fit.centredOn(this.toImage(centre([0, 0, ...this.port])), this.scale);
  }

  /**
   * How often the photo can be halved and still give each device pixel one of its own.
   * @param {number} pixelRatio
   */
  level(pixelRatio) {
    return Math.max(Math.floor(-Math.log2(this.scale * pixelRatio)), 0);
  }

  /** The tiles that show. @param {number} pixelRatio */
  tiles(pixelRatio) {
    const [level, visible] = [this.level(pixelRatio), this.visible];
    /** @type {Tile[]} */
    const tiles = [];
    if (!area(visible)) return tiles;
    const [left, top, right, bottom] = visible.map((side) => side / (TILE_SIZE << level));
    for (let row = Math.floor(top); row < bottom; row++) {
      for (let column = Math.floor(left); column < right; column++) {
        tiles.push([level, column, row]);
      }
    }
    return tiles;
  }
}
