/** Each photo's own address, and links to photos anywhere in the window. */

import { showTab } from "../window/tabs.js";

export const photoLink = (photoId) => `/?photo=${photoId}`;

/** `[photoId, xyxy]` from a query such as `?photo=7&at=10,20,30,40`. Either may be null. */
export function placeIn(query) {
  const params = new URLSearchParams(query);
  const photoId = /^[1-9]\d{0,14}$/.test(params.get("photo")) ? Number(params.get("photo")) : null;
  const xyxy = params.get("at")?.split(",").map(Number);
  const isRectangle =
    xyxy?.length === 4 && xyxy.every(Number.isFinite) && xyxy[0] < xyxy[2] && xyxy[1] < xyxy[3];
  return [photoId, isRectangle ? xyxy : null];
}

export function followLinks(editor) {
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a");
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
    const address = new URL(location);
    address.searchParams.set("photo", id);
    address.searchParams.delete("at");
    history.replaceState(history.state, "", address);
    editor.remember("photo", id);
  });
}
