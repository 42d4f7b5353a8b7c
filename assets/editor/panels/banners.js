/** Messages over the photo that stay for as long as they are true. */

import { button, fill, h, plural } from "../dom.js";

const SIGNED_OUT = 401;
const SERVER_FAULT = 500;

export function banners(editor) {
  const { outbox, viewer } = editor;
  const element = h("div", { class: "banners", role: "alert" });
  let pulseError = null;
  const show = () => {
    const [text, action] = outbox.failure
      ? heldUp(outbox)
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
  viewer.on("sharpness view", show);
  return element;
}

function heldUp(outbox) {
  const { failure, entries, isFragile } = outbox;
  const kept = isFragile ? "Keep this window open" : "Nothing is lost";
  const text = `${failure.message} ${kept}: ${plural(entries.length, "edit")} will be saved as soon as possible.`;
  const discard = () =>
    button("Discard the oldest", () => outbox.discardOldest(), { class: "quiet" });
  return [text, failure.status === SERVER_FAULT ? discard() : signIn(failure)];
}

function away(error) {
  return [`${error.message} You can go on: edits are kept until it is back.`, signIn(error)];
}

function signIn({ status }) {
  return status === SIGNED_OUT && button("Sign in", () => location.reload(), { class: "quiet" });
}
