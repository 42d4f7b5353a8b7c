/** Which photo the reviewer finds on coming to the Review tab. */

import { get } from "./api.js";
import { placeIn } from "./links.js";

/** @import { Editor } from "./editor.js" */

/**
 * The photo in the address, or the one open last time. Otherwise the queue opens its first.
 * @param {Editor} editor
 */
export async function openAsked(editor) {
  const [linkedId, xyxy] = placeIn(location.search);
  const lastId = Number(editor.recall("photo"));
  // Only after reading both: the queue may open a photo meanwhile, which overwrites them.
  await editor.outbox.flush();
  if (linkedId) return editor.open(linkedId, xyxy);
  // It may have been removed since, which is worth no message.
  if (lastId && (await editor.states.fetch(lastId).catch(() => null))) await editor.open(lastId);
}

/**
 * Coming back from another tab. Whoever has just imported a survey there wants to see it.
 * @param {Editor} editor @param {HTMLElement} viewport
 */
export function greetOnReturn(editor, viewport) {
  const leaving = () => ({ photoId: editor.photoId, surveyId: newestSurvey() });
  let left = editor.isShowing ? null : leaving();
  // Gradio builds the tab at its first visit, when the tab's own button still has the keys.
  viewport.focus({ preventScroll: true });
  new ResizeObserver(() => {
    if (!editor.isShowing) left ??= leaving();
    if (!editor.isShowing || !left) return;
    viewport.focus({ preventScroll: true });
    editor.refresh();
    // Without the server the open photo stays, and the banner says why.
    openNewSurvey(editor, left).catch(() => {});
    left = null;
  }).observe(editor.root);
}

/**
 * @param {Editor} editor
 * @param {{ photoId: number | null, surveyId: Promise<number | undefined> }} left
 */
async function openNewSurvey(editor, left) {
  const survey = await newestSurvey();
  const before = await left.surveyId;
  if (!survey || !before || survey <= before) return;
  const [first] = (await get("/queue", { survey, limit: 1 })).photos;
  // A link that led here has opened its own photo.
  if (!first || editor.photoId !== left.photoId) return;
  await editor.open(first.id);
  editor.walk.setFilters({ order: "capture" });
}

function newestSurvey() {
  return get("/surveys").then(
    (surveys) => surveys.at(-1)?.id,
    () => undefined,
  );
}
