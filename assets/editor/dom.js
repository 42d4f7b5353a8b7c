/** Building elements. Strings always become text, never markup. */

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {[value: string | number, label: string]} Choice */
/** @typedef {{ label: string, run: () => unknown }} Action */
/** @typedef {{ label: string, run?: () => unknown, primary?: boolean }} DialogAction */
/**
 * @template {HTMLElement} Target
 * @typedef {{
 *   [Name in keyof HTMLElementEventMap as `on${Name}`]?:
 *     ((event: HTMLElementEventMap[Name] & { currentTarget: Target }) => unknown) | null
 * } & {
 *   [name: string]: string | number | boolean | null | undefined | ((event: never) => unknown)
 * }} Attributes
 */

const TOAST_MS = { info: 4000, good: 4000, warn: 9000, bad: 12_000 };
const MOST_TOASTS = 3;

/**
 * `h("a", { class: "x", onclick }, "text", child)`. An attribute or child that is null,
 * undefined or false is left out, and lists of children are flattened.
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} tag
 * @param {Attributes<HTMLElementTagNameMap[Name]>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (typeof value !== "function") element.setAttribute(name, value === true ? "" : `${value}`);
    else element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
  }
  return fill(element, ...children);
}

/**
 * Replace an element's children, by the rules of `h`.
 * @template {Element} Parent @param {Parent} element @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/**
 * @param {Child} label
 * @param {(() => unknown) | null} onclick
 * @param {Record<string, string | boolean>} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  const classes = `ls-button ${attributes.class ?? ""}`;
  return h("button", { type: "button", onclick, ...attributes, class: classes }, label);
}

/** @param {Choice[]} choices @param {string | number | null} [chosen] */
export function options(choices, chosen) {
  return choices.map(([value, label]) =>
    h("option", { value, selected: String(value) === String(chosen ?? "") }, label),
  );
}

/**
 * A blank choice that says `blank`, and then each thing by its id.
 * @param {string} blank @param {{ id: number, name: string }[]} things @returns {Choice[]}
 */
export function choicesOf(blank, things) {
  /** @type {Choice[]} */
  const named = things.map(({ id, name }) => [id, name]);
  return [["", blank], ...named];
}

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} one */
export function plural(count, one, many = `${one}s`) {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/**
 * A modal dialog, removed when it closes. Enter runs the primary action. An action closes the
 * dialog unless its `run` gives false or fails.
 * @param {{ title: string, body: Child, actions?: DialogAction[], wide?: boolean }} options
 */
export function openDialog({ title, body, actions = [], wide = false }) {
  /** @param {DialogAction} action */
  const act = async (action) => {
    if ((await action.run?.()) !== false) dialog.close();
  };
  /** @param {SubmitEvent} event */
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

/** @param {string} text @param {{ tone?: keyof typeof TOAST_MS, action?: Action }} [options] */
export function toast(text, { tone = "info", action } = {}) {
  // Outside an open modal dialog nothing can be clicked.
  const host = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
  const stack =
    host.querySelector(":scope > .ls-toasts") ??
    host.appendChild(h("div", { class: "ls-toasts", role: "status" }));
  const run = () => {
    element.remove();
    action?.run();
  };
  const element = h(
    "div",
    { class: `ls-toast ${tone}` },
    h("span", {}, text),
    action && button(action.label, run, { class: "quiet" }),
  );
  for (const earlier of [...stack.children]) {
    if (earlier.firstChild?.textContent === text) earlier.remove();
  }
  if (stack.children.length >= MOST_TOASTS) stack.children[0].remove();
  stack.append(element);
  setTimeout(() => element.remove(), action ? TOAST_MS.bad : TOAST_MS[tone]);
  return element;
}

/** @param {unknown} error */
export function showFailure(error) {
  toast(error instanceof Error ? error.message : String(error), { tone: "bad" });
}

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (!isGiven(child)) return [];
  return [typeof child === "number" ? String(child) : child];
}

/** @template T @param {T | null | undefined | false} value @returns {value is T} */
function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}
