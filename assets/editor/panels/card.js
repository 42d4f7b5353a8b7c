/** One photo in the queue. */

import { thumbnailUrl } from "../api.js";
import { fill, h, plural } from "../dom.js";
import { photoLink } from "../links.js";
import { statusChip } from "../statuses.js";

/** @import { Photo, QueuedPhoto } from "../protocol.js" */

export class Card {
  #thumbnail = h("span", { class: "thumbnail" });
  #facts = h("span", { class: "row" });
  #shown = "";

  /** @param {Photo} photo @param {(photoId: number, wholeRange: boolean) => void} onTick */
  constructor(photo, onTick) {
    const { id, name, fingerprint } = photo;
    this.photo = photo;
    this.url = thumbnailUrl(id, fingerprint);
    this.tick = h("input", {
      type: "checkbox",
      "aria-label": `Tick ${name}`,
      onclick: (event) => onTick(id, event.shiftKey),
    });
    const about = h(
      "span",
      { class: "about grow" },
      h("span", { class: "name clip" }, name),
      this.#facts,
    );
    this.link = h(
      "a",
      { href: photoLink(id), title: name, draggable: "false" },
      this.#thumbnail,
      about,
    );
    this.element = h("div", { class: "card", "data-id": id }, this.link, this.tick);
  }

  showThumbnail() {
    this.#thumbnail.style.backgroundImage = `url("${this.url}")`;
  }

  /** @param {Pick<QueuedPhoto, "status" | "counts">} photo */
  describe({ status, counts }) {
    const { loose = 0, wrong_class = 0, miss = 0, false_alarm = 0 } = counts;
    const disputed = loose + wrong_class + miss + false_alarm;
    const summary =
      (counts.proposal && plural(counts.proposal, "proposal")) ||
      (disputed && `${disputed} to check`) ||
      (counts.box ? plural(counts.box, "box", "boxes") : "");
    if (this.#shown === status + summary) return;
    this.#shown = status + summary;
    fill(this.#facts, statusChip(status), h("span", { class: "faint clip" }, summary));
  }
}
