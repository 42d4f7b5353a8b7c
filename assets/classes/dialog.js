/** Add, rename, colour and merge classes, or make one mark regions to ignore. */

import { get, post } from "../editor/api.js";
import { button, fill, h, openDialog, options, plural, showFailure } from "../editor/dom.js";

/** @import { Attributes, Choice } from "../editor/dom.js" */
/** @import { Editor } from "../editor/editor.js" */
/** @import { LabelClass } from "../editor/protocol.js" */

/** @typedef {Partial<Omit<LabelClass, "id">> | { into: number }} ClassChange */

const LONGEST_NAME = 100;

/** @param {Editor} editor */
export async function openClasses(editor) {
  const rows = h("tbody");
  /** @type {Record<string, number> | null} */
  let counts = null;

  const show = () =>
    fill(
      rows,
      editor.classes.map((each, index) => row(each, index)),
    );
  const showCounts = () => {
    for (const cell of rows.querySelectorAll("td")) {
      const id = cell.dataset.count;
      if (id) cell.textContent = counts ? (counts[id] ?? 0).toLocaleString("en") : "";
    }
  };
  // Counting takes a moment in a large project, so the dialog does not wait for it.
  const recount = async () => {
    counts = await get("/classes/counts");
    showCounts();
  };
  /** @param {string} path @param {ClassChange} body */
  const save = async (path, body) => {
    editor.setClasses(await post(`/classes${path}`, body));
    editor.refresh();
  };
  /** @param {string} path @param {ClassChange} body */
  const saveAndShow = async (path, body) => {
    await save(path, body);
    show();
    showCounts();
  };

  /** @param {LabelClass} labelClass @param {number} index */
  const row = ({ id, name, ignored }, index) => {
    /**
     * @param {Attributes<HTMLInputElement>} attributes
     * @param {(input: HTMLInputElement) => ClassChange} change
     */
    const field = (attributes, change) => {
      /** @returns {Promise<void>} */
      const onchange = () =>
        save(`/${id}`, change(input)).catch((error) => {
          showFailure(error);
          show();
          showCounts();
        });
      const input = h("input", { ...attributes, onchange });
      return h("td", {}, input);
    };
    const merge = () =>
      askToMerge(editor, id, counts?.[id], (into) =>
        saveAndShow(`/${id}/merge`, { into }).then(recount),
      );
    const { colour } = editor.classOf(id);
    return h(
      "tr",
      {},
      h("td", {}, index < 9 && h("kbd", {}, index + 1)),
      field({ type: "color", value: colour, "aria-label": `Colour of ${name}` }, ({ value }) => ({
        colour: value,
      })),
      field(
        { ...nameField(`Name of ${name}`, (input) => input.blur()), value: name },
        ({ value }) => ({ name: value }),
      ),
      h("td", { "data-count": id }),
      field(
        { type: "checkbox", checked: ignored, "aria-label": `Ignore ${name}` },
        ({ checked }) => ({ ignored: checked }),
      ),
      h("td", {}, button("Merge…", merge, { disabled: editor.classes.length < 2 })),
    );
  };

  /** @returns {Promise<unknown>} */
  const add = () =>
    saveAndShow("", { name: fresh.value }).then(() => (fresh.value = ""), showFailure);
  const fresh = h("input", {
    ...nameField("New class", add),
    placeholder: "New class",
    autofocus: true,
  });
  const headings = ["Key", "Colour", "Name", "Boxes", "Ignore", ""].map((text) =>
    h("th", {}, text),
  );
  show();
  const dialog = openDialog({
    title: "Classes",
    body: [
      h("table", {}, h("thead", {}, h("tr", {}, headings)), rows),
      h("div", { class: "classes-new" }, fresh, button("Add", add)),
      h(
        "p",
        {},
        "Photos that are already done teach nothing about a new class until they are marked done again.",
      ),
      h("p", {}, "Boxes of an ignored class mark places that neither train nor score the model."),
    ],
  });
  dialog.classList.add("classes");
  await recount();
}

/** @param {string} label @param {(input: HTMLInputElement) => unknown} onEnter */
function nameField(label, onEnter) {
  /** @type {Attributes<HTMLInputElement>["onkeydown"]} */
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    onEnter(event.currentTarget);
  };
  return { class: "ls-input", maxlength: LONGEST_NAME, "aria-label": label, onkeydown };
}

/**
 * @param {Editor} editor
 * @param {number} id
 * @param {number | undefined} count
 * @param {(into: number) => unknown} merge
 */
function askToMerge(editor, id, count, merge) {
  const { name } = editor.classOf(id);
  /** @type {Choice[]} */
  const others = editor.classes
    .filter((each) => each.id !== id)
    .map((each) => [each.id, each.name]);
  const into = h("select", { class: "ls-input", "aria-label": "Merge into" }, options(others));
  const boxes = count ? `Its ${plural(count, "box", "boxes")} and its` : "Its";
  openDialog({
    title: `Merge “${name}”`,
    body: [
      h("p", {}, `“${name}” is the same thing as `, into),
      h("p", {}, `${boxes} predictions move to that class. A merge cannot be undone.`),
    ],
    actions: [
      { label: "Cancel" },
      { label: "Merge", primary: true, run: () => merge(Number(into.value)) },
    ],
  });
}
