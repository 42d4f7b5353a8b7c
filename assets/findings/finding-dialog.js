/** One finding: its details, its state and its sightings. */

import { button, h, openDialog } from "../editor/dom.js";
import { chooseFinding, cropOf } from "./chooser.js";
import { detailsForm } from "./form.js";

/** @import { Edit, Finding, Reply, Sighting } from "../editor/protocol.js" */
/** @import { Judge } from "./judge.js" */

/**
 * `onSaved` is given the reply to each edit made here.
 * @param {Judge} judge @param {Finding} finding @param {(reply: Reply) => void} [onSaved]
 */
export function editFinding(judge, finding, onSaved) {
  const { id } = finding;
  const form = detailsForm(finding, judge);

  /** @param {string} path @param {Edit} [body] */
  function send(path, body) {
    const saving = judge.send(`/findings/${id}${path}`, { base: finding.revision, ...body });
    saving.then((reply) => reply && onSaved?.(reply));
  }

  /** @param {Sighting} sighting */
  function sighting({ id: sighting_id, photo, xyxy, box_deleted }) {
    const unlink = () => {
      send("/unlink", { sighting_id });
      figure.remove();
    };
    const href = `/?photo=${photo.id}&at=${xyxy.join(",")}`;
    const figure = h(
      "figure",
      {},
      h("a", { href, title: "Open the photo" }, cropOf(photo.id, xyxy)),
      h("small", {}, photo.name, box_deleted && " (box deleted)"),
      button("Unlink", unlink, { class: "quiet" }),
    );
    return figure;
  }

  async function merge() {
    const [{ photo, xyxy }] = finding.sightings;
    const other = await chooseFinding({
      title: `Merge #${id} into which finding?`,
      seen: { photo_id: photo.id, xyxy },
      excluded: (each) => each.id === finding.id,
    });
    if (other) send("/merge", { into_id: other.id });
    return Boolean(other);
  }

  const dialog = openDialog({
    title: `Finding #${id}, flagged by ${finding.author} on ${finding.flagged_at.slice(0, 10)}`,
    body: [h("div", { class: "finding-grid" }, finding.sightings.map(sighting)), form.element],
    actions: [
      { label: "Delete", run: () => send("/delete") },
      { label: "Merge into another…", run: merge },
      { label: "Save", primary: true, run: () => send("", { details: form.read() }) },
    ],
  });
  dialog.classList.add("finding-dialog");
}
