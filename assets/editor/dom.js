/** Building elements. Strings always become text, never markup. */

const TOAST_MS = { info: 4000, good: 4000, warn: 9000, bad: 12_000 };
const MOST_TOASTS = 3;

/**
 * `h("a", { class: "x", onclick }, "text", child)`. An attribute or child that is null,
 * undefined or false is left out, and lists of children are flattened.
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children, by the rules of `h`. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

export function button(label, onclick, attributes = {}) {
  const classes = `ls-button ${attributes.class ?? ""}`;
  return h("button", { type: "button", onclick, ...attributes, class: classes }, label);
}

/** `choices` is a list of `[value, label]`. */
export function options(choices, chosen) {
  return choices.map(([value, label]) =>
    h("option", { value, selected: String(value) === String(chosen ?? "") }, label),
  );
}

export const grouped = (count) => count.toLocaleString("en");

export function plural(count, one, many = `${one}s`) {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/**
 * A modal dialog, removed when it closes. Enter runs the primary action. An action closes the
 * dialog unless its `run` gives false or fails.
 */
export function openDialog({ title, body, actions = [], wide = false }) {
  const act = async (action) => {
    if ((await action?.run?.()) !== false) dialog.close();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const primary = actions.find((action) => action.primary);
    if (primary) act(primary).catch(showFailure);
  };
  const buttons = actions.map((action) =>
    action.primary
      ? button(action.label, null, { class: "primary", type: "submit" })
      : button(action.label, () => act(action).catch(showFailure)),
  );
  const close = button("✕", () => dialog.close(), { class: "quiet", "aria-label": "Close" });
  const form = h(
    "form",
    { onsubmit },
    h("div", { class: "ls-dialog-body" }, body),
    buttons.length > 0 && h("footer", {}, buttons),
    // Last, so that the first field and not the cross takes the focus.
    h("header", {}, h("h2", {}, title), close),
  );
  const dialog = h(
    "dialog",
    { class: `ls-dialog${wide ? " wide" : ""}`, "aria-label": title },
    form,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** The tones are info, good, warn and bad. `action` is `{ label, run }`. */
export function toast(text, { tone = "info", action } = {}) {
  // Outside an open modal dialog nothing can be clicked.
  const host = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
  const stack =
    host.querySelector(":scope > .ls-toasts") ??
    host.appendChild(h("div", { class: "ls-toasts", role: "status" }));
  const run = () => {
    element.remove();
    action.run();
  };
  const element = h(
    "div",
    { class: `ls-toast ${tone}` },
    h("span", {}, text),
    action && button(action.label, run, { class: "quiet" }),
  );
  for (const earlier of [...stack.children]) {
    if (earlier.firstChild.textContent === text) earlier.remove();
  }
  if (stack.children.length >= MOST_TOASTS) stack.firstChild.remove();
  stack.append(element);
  setTimeout(() => element.remove(), action ? TOAST_MS.bad : TOAST_MS[tone]);
  return element;
}

export function showFailure(error) {
  toast(error.message, { tone: "bad" });
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}
