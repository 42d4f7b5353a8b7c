/** Which parts of a photo have been on screen closely enough to show a small insulator. */

import { centre, holds, perAxis } from "./rectangles.js";

/** @import { Size, Xyxy } from "./rectangles.js" */
/** @import { View } from "./view.js" */

/** @typedef {{ xyxy: Xyxy, isSeen: boolean }} Cell */

const COLUMNS = 32;
const ROWS = 24;
// Screen pixels to one of the photo's.
const CLOSE_SCALE = 1 / 3;

export class Seen {
  /** In image space, row by row. @type {Cell[]} */
  cells = [];

  /** @param {Size} size */
  constructor([width, height]) {
    const [across, down] = [width / COLUMNS, height / ROWS];
    for (let row = 0; row < ROWS; row++) {
      for (let column = 0; column < COLUMNS; column++) {
        /** @type {Xyxy} */
        const xyxy = [column * across, row * down, (column + 1) * across, (row + 1) * down];
        this.cells.push({ xyxy, isSeen: false });
      }
    }
  }

  get share() {
    return this.cells.filter(({ isSeen }) => isSeen).length / this.cells.length;
  }

  /** @param {View} view */
  look({ scale, visible }) {
    if (scale < CLOSE_SCALE) return;
    for (const cell of this.cells) cell.isSeen ||= holds(visible, centre(cell.xyxy));
  }

  /**
   * A close view with the first unseen part in its top left corner, or null if all is seen.
   * @param {View} view
   */
  nextView(view) {
    const cell = this.cells.find(({ isSeen }) => !isSeen);
    if (!cell) return null;
    const middle = perAxis((i) => {
      const half = view.port[i] / CLOSE_SCALE / 2;
      return Math.min(cell.xyxy[i] + half, Math.max(view.size[i] - half, view.size[i] / 2));
    });
    return view.centredOn(middle, CLOSE_SCALE);
  }
}
