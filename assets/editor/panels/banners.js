/** Messages over the photo that stay for as long as they are true. */

import { button, fill, h, plural } from "../dom.js";

/** @import { ApiError } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Editor } from "../editor.js" */
/** @import { Outbox } from "../outbox.js" */

const SIGNED_OUT = 401;
const SERVER_FAULT = 500;

/** @param {Editor} editor */
export function banners(editor) {
  const { outbox, viewer } = editor;
  const element = h("div", { class: "banners", role: "alert" });
  /** @type {ApiError | undefined} */
  let pulseError;
  const show = () => {
    const [text, action] = outbox.failure
      ? heldUp(outbox, outbox.failure)
      : pulseError
        ? away(pulseError)
        : [viewer.failure];
    if (text === (element.querySelector("span")?.textContent ?? "")) return;
    fill(element, text && h("div", { class: "ls-toast bad" }, h("span", {}, text), action));
  };
  editor.on("pulse", ({ error }) => {
    pulseError = error;
    show();
  });
  outbox.on("change", show);
  viewer.on(["sharpness", "view"], show);
  return element;
}

/** @param {Outbox} outbox @param {ApiError} failure @returns {[string, Child]} */
function heldUp(outbox, failure) {
  const { entries, isFragile } = outbox;
  const kept = isFragile ? "Keep this window open" : "Nothing is lost";
  const text = `${failure.message} ${kept}: ${plural(entries.length, "edit")} will be saved as soon as possible.`;
  const discard = () =>
    button("Discard the oldest", () => outbox.discardOldest(), { class: "quiet" });
  return [text, failure.status === SERVER_FAULT ? discard() : signIn(failure)];
}

/** @param {ApiError} error @returns {[string, Child]} */
function away(error) {
  return [`${error.message} You can go on: edits are kept until it is back.`, signIn(error)];
}

/** @param {ApiError} error */
function signIn({ status }) {
  return status === SIGNED_OUT && button("Sign in", () => location.reload(), { class: "quiet" });
}
