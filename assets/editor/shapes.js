/** What is drawn on a photo, from its state and the confidence slider. */

import { entriesOf } from "./narrowing.js";

/** @import { Box, PhotoState, Place, Prediction, ShownVerdict, Verdict } from "./protocol.js" */
/** @import { Xyxy } from "./rectangles.js" */

/**
 * @typedef {{
 *   key: string, xyxy: Xyxy, classId: number, undecided: boolean,
 *   verdict: Verdict | "proposal" | null,
 *   ignored?: boolean, score?: number, boxId?: number | null, rejectionId?: number | null,
 * } & ({ kind: "box", id: number } | { kind: "prediction", id?: number })} Shape
 * Only a box is `ignored`. Only a prediction has `score`, `boxId` and `rejectionId`.
 */

export const VERDICTS = {
  proposal: { label: "proposal", many: "proposals", meaning: "The model suggests a box here" },
  match: { label: "match", many: "matches", meaning: "Box and prediction agree" },
  loose: { label: "loose", many: "loose", meaning: "Box and prediction overlap too little" },
  wrong_class: {
    label: "wrong class",
    many: "wrong class",
    meaning: "The model gives another class",
  },
  miss: { label: "miss", many: "misses", meaning: "A box that the model did not find" },
  false_alarm: {
    label: "false alarm",
    many: "false alarms",
    meaning: "A prediction where there is no box",
  },
};

/** @param {Shape["verdict"]} verdict @returns {verdict is ShownVerdict} */
export const isShown = (verdict) => verdict !== null && verdict in VERDICTS;

/** @param {Pick<PhotoState, "status">} photo */
export const isFinished = ({ status }) => status === "done" || status === "approved";

/** Equal for a prediction and the box or rejection that was made of it. @param {Place} place */
export const placeOf = ({ class_id, xyxy }) => `${class_id} ${xyxy}`;

/** @param {number} id */
export const boxKey = (id) => `box ${id}`;

/**
 * Boxes from left to right, then predictions from the surest down.
 * @param {PhotoState} photo @param {number} threshold @param {boolean} withRejected
 */
export function shapesOf(photo, threshold, withRejected) {
  const boxes = photo.boxes.map((box) => boxShape(photo, box, threshold));
  /** @type {Map<number | null, string>} */
  const placeById = new Map(photo.boxes.map((box) => [box.id, placeOf(box)]));
  const predictions = photo.predictions
    .filter(({ score, rejection_id }) => score >= threshold && (withRejected || !rejection_id))
    // One that was accepted as it stood has become its box.
    .filter((prediction) => placeById.get(prediction.box_id) !== placeOf(prediction))
    .sort((a, b) => b.score - a.score)
    .map((prediction) => predictionShape(photo, prediction));
  return [
    ...boxes.sort((a, b) => a.xyxy[0] - b.xyxy[0]),
    ...predictions,
    ...(withRejected ? bareRejections(photo, predictions) : []),
  ];
}

/** @param {Shape[]} shapes */
export function proposalsOf(shapes) {
  return shapes.filter(({ undecided, verdict }) => undecided && verdict === "proposal");
}

/**
 * How many there are of each verdict. A pair of box and prediction counts once.
 * @param {Shape[]} shapes @returns {[ShownVerdict, number][]}
 */
export function tally(shapes) {
  const counted = shapes.filter(
    ({ kind, verdict, rejectionId }) =>
      kind === "box" || (!rejectionId && (verdict === "proposal" || verdict === "false_alarm")),
  );
  const groups = Map.groupBy(counted, ({ verdict }) => verdict);
  return entriesOf(VERDICTS).flatMap(([verdict]) => {
    const alike = groups.get(verdict);
    return alike ? [[verdict, alike.length]] : [];
  });
}

/** @param {PhotoState} photo @param {Box} box @param {number} threshold @returns {Shape} */
function boxShape(photo, { id, xyxy, class_id, ignored, verdicts }, threshold) {
  const isJudged = verdicts && photo.predicted && isFinished(photo);
  const verdict = isJudged
    ? (verdicts.find(({ score }) => score >= threshold)?.verdict ?? "miss")
    : null;
  return {
    key: boxKey(id),
    kind: "box",
    id,
    xyxy,
    classId: class_id,
    ignored,
    verdict,
    undecided: verdict === "miss",
  };
}

/** @param {PhotoState} photo @param {Prediction} prediction @returns {Shape} */
function predictionShape(photo, { id, xyxy, class_id, score, box_id, rejection_id, ...judged }) {
  // Until a photo is done, a prediction beside its boxes is no mistake yet.
  const isPremature = judged.verdict === "false_alarm" && !isFinished(photo);
  const verdict = judged.proposal ? "proposal" : isPremature ? null : judged.verdict;
  return {
    key: `prediction ${id}`,
    kind: "prediction",
    id,
    xyxy,
    classId: class_id,
    score,
    verdict,
    boxId: box_id,
    rejectionId: rejection_id,
    undecided: !rejection_id && isShown(verdict) && verdict !== "match",
  };
}

/**
 * Rejections under which no prediction shows, as when an earlier model made it.
 * @param {PhotoState} photo @param {Shape[]} predictions @returns {Shape[]}
 */
function bareRejections(photo, predictions) {
  const shown = new Set(predictions.map(({ rejectionId }) => rejectionId));
  return photo.rejections
    .filter(({ id }) => !shown.has(id))
    .map(({ id, xyxy, class_id }) => ({
      key: `rejection ${id}`,
      kind: "prediction",
      xyxy,
      classId: class_id,
      verdict: null,
      rejectionId: id,
      undecided: false,
    }));
}
