/** Each photo's own address, and links to photos anywhere in the window. */

import { showTab } from "../window/tabs.js";
import { targetOf } from "./narrowing.js";

/** @import { Editor } from "./editor.js" */
/** @import { Xyxy } from "./rectangles.js" */

/** @param {number} photoId */
export const photoLink = (photoId) => `/?photo=${photoId}`;

/**
 * From a query such as `?photo=7&at=10,20,30,40`.
 * @param {string} query @returns {[photoId: number | null, xyxy: Xyxy | null]}
 */
export function placeIn(query) {
  const params = new URLSearchParams(query);
  const photo = params.get("photo") ?? "";
  const photoId = /^[1-9]\d{0,14}$/.test(photo) ? Number(photo) : null;
  const at = params.get("at")?.split(",").map(Number) ?? [];
  const [x1, y1, x2, y2] = at;
  const isRectangle = at.length === 4 && at.every(Number.isFinite) && x1 < x2 && y1 < y2;
  return [photoId, isRectangle ? [x1, y1, x2, y2] : null];
}

/** @param {Editor} editor */
export function followLinks(editor) {
  document.addEventListener("click", async (event) => {
    const link = targetOf(event).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.defaultPrevented) return;
    // The attribute, because a link in a drawing has no `search` of its own.
    const address = new URL(link.getAttribute("href") ?? "#", location.origin);
    const [photoId, xyxy] = placeIn(address.search);
    if (!photoId || address.origin !== location.origin) return;
    event.preventDefault();
    link.closest("dialog")?.close();
    if (!editor.isShowing) showTab("Review");
    while (!editor.isShowing) await new Promise(requestAnimationFrame);
    editor.viewer.measure();
    editor.open(photoId, xyxy);
  });
  editor.on("settled", ({ id }) => {
    const address = new URL(location.href);
    address.searchParams.set("photo", String(id));
    address.searchParams.delete("at");
    history.replaceState(history.state, "", address);
    editor.remember("photo", id);
  });
}
