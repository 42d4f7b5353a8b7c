/** Choosing the finding that an insulator already has. */

import { cropUrl, get } from "../editor/api.js";
import { fill, h, openDialog, showFailure } from "../editor/dom.js";

/** @import { Finding } from "../editor/protocol.js" */
/** @import { Xyxy } from "../editor/rectangles.js" */
/** @import { PhotoBox } from "./judge.js" */

/** @param {Finding} finding */
export function titleOf({ id, defect, place }) {
  return [`#${id} ${defect}`, place].filter(Boolean).join(" · ");
}

/** @param {number} photoId @param {Xyxy} xyxy */
export function cropOf(photoId, xyxy) {
  return h("img", { src: cropUrl(photoId, xyxy), alt: "" });
}

/** @param {HTMLDialogElement} dialog */
export function closing(dialog) {
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/**
 * Resolves to a finding, or false. Those from photos near `seen` lead.
 * @param {{
 *   title: string, seen: Omit<PhotoBox, "id">, excluded: (finding: Finding) => boolean,
 * }} options
 * @returns {Promise<Finding | false>}
 */
export async function chooseFinding({ title, seen, excluded }) {
  /** @type {Finding | false} */
  let chosen = false;
  const grid = h("div", { class: "finding-grid" });
  const search = h("input", {
    class: "ls-input",
    type: "search",
    maxlength: 100,
    placeholder: "Mast, defect, note or #12",
    "aria-label": "Search the findings",
    oninput: () => list().catch(showFailure),
    onkeydown: (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      grid.querySelector("button")?.click();
    },
  });
  const header = h("div", { class: "finding-seen" }, cropOf(seen.photo_id, seen.xyxy), search);
  const dialog = openDialog({ title, body: [header, grid] });
  dialog.classList.add("finding-dialog");

  /** @param {Finding} finding */
  function card(finding) {
    const [{ photo, xyxy }] = finding.sightings;
    const onclick = () => {
      chosen = finding;
      dialog.close();
    };
    const caption = [
      h("b", {}, titleOf(finding)),
      h("small", {}, `${photo.name} · ${finding.state}`),
    ];
    return h("button", { type: "button", onclick }, cropOf(photo.id, xyxy), caption);
  }

  async function list() {
    const text = search.value;
    const found = await get(`/photos/${seen.photo_id}/nearby-findings`, { text });
    if (text !== search.value) return;
    const cards = found.filter((finding) => !excluded(finding)).map(card);
    fill(grid, cards.length ? cards : h("p", {}, "No other finding fits. Flag a new one with G."));
  }

  list().catch(showFailure);
  await closing(dialog);
  return chosen;
}
