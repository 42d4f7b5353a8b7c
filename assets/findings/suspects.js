/** The line above the wall of suspects: the worker's progress, and the offer of a better encoder. */

import { get, post } from "../editor/api.js";
import { button, fill, h, plural, showFailure } from "../editor/dom.js";
import { required } from "../editor/narrowing.js";

/** @import { Child } from "../editor/dom.js" */
/** @import { Suspects } from "../editor/protocol.js" */
/** @import { Wall } from "../wall/wall.js" */

const POLL_MS = 500;
const ADVICE = "Flag the defective (G) and mark the rest sound (S): the order learns from both.";
const CAUTIONS = {
  pretrained: "It can miss a small defect, so look at them all.",
  detector: "Without the download it is only rough, so look at them all.",
};

/** @param {Wall} wall */
export function watchSuspects(wall) {
  let turn = 0;
  /** @param {Child[]} parts */
  const say = (...parts) => fill(wall.notice, h("p", { class: "suspects-line" }, parts));

  async function follow(download = false) {
    const own = ++turn;
    fill(wall.notice);
    if (!wall.isOpen || wall.kind !== "suspect") return;
    const isInUse = watchUse(required(wall.notice.closest("dialog")));
    let status = await post("/suspects", { survey: wall.survey, download });
    const worked = status.job.phase === "running";
    while (own === turn && status.job.phase === "running") {
      const { message, done, total } = status.job;
      say(h("span", {}, `${message}…`), h("progress", { value: total ? done / total : null }));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      status = await get("/suspects");
    }
    if (own !== turn) return;
    // Crops must not change places under a hand that is choosing among them.
    const sortLater = worked && isInUse();
    if (worked && !sortLater) await wall.reload();
    conclude(status, worked, sortLater);
  }

  /** @param {Suspects} status */
  function conclude({ job, pretrained }, worked = false, sortLater = false) {
    const sort = () => wall.reload().then(() => conclude({ job, pretrained }), showFailure);
    const fetchEncoder = () => follow(true).catch(showFailure);
    const title =
      "Fetches facebook/dinov2-small from huggingface.co, once. No photo leaves this machine.";
    say(
      h(
        "span",
        {},
        (worked && troubleOf(job)) ||
          `${ADVICE} ${CAUTIONS[pretrained ? "pretrained" : "detector"]}`,
      ),
      sortLater && button("The order is ready: sort now", sort, { class: "primary" }),
      !pretrained && button("Download a better ordering (88 MB)", fetchEncoder, { title }),
    );
  }

  wall.on("view", () => follow().catch(showFailure));
}

/** @param {HTMLDialogElement} dialog */
function watchUse(dialog) {
  let used = false;
  for (const name of ["keydown", "pointerdown"]) {
    dialog.addEventListener(name, () => (used = true), { once: true, capture: true });
  }
  return () => used;
}

/** @param {Suspects["job"]} job */
function troubleOf({ phase, message, result: { problems } }) {
  if (phase === "failed" || phase === "interrupted") return message;
  return (
    problems?.length && `The crops of ${plural(problems.length, "photo")} come last. ${problems[0]}`
  );
}
