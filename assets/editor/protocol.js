/** What the routes of `annotator/web` take and give. Types only: no browser loads this file. */

/** @import { Xyxy } from "./rectangles.js" */

/** @typedef {"new" | "started" | "done" | "approved" | "returned"} Status */
/** @typedef {"match" | "loose" | "wrong_class" | "miss" | "false_alarm" | "ignored"} Verdict */
/** @typedef {Exclude<Verdict, "ignored"> | "proposal"} ShownVerdict */

/** @typedef {{ author: string, signed_in: boolean, project: string }} Identity */
/** @typedef {{ id: number, name: string, colour: string | null, ignored: boolean }} LabelClass */
/** @typedef {{ id: number, name: string, demo: boolean }} Survey */
/** @typedef {{ id: number, name: string, threshold: number }} Model */

/** @typedef {{ id: number, class_id: number, xyxy: Xyxy }} Place */
/** @typedef {{ score: number, verdict: Verdict }} VerdictStep */
/**
 * `verdicts` is null while an edit of the box is on its way.
 * @typedef {Place & { ignored?: boolean, verdicts: VerdictStep[] | null }} Box
 */
/**
 * @typedef {Place & {
 *   score: number, verdict: Verdict, proposal: boolean,
 *   box_id: number | null, rejection_id: number | null,
 * }} Prediction
 */

/**
 * @typedef {{
 *   id: number, survey_id: number, name: string, fingerprint: string, width: number,
 *   height: number, status: Status, note: string, reviewer: string | null, predicted: boolean,
 * }} Photo
 */
/**
 * @typedef {Photo & {
 *   taken_at: string | null, revision: number, unlabelled_classes: number[],
 *   model: Model | null, lowest_score: number,
 *   boxes: Box[], predictions: Prediction[], rejections: Place[], undecided: Place[],
 * }} PhotoState
 */
/**
 * @typedef {{
 *   revision: number, author: string, at: string, action: string, note: string,
 *   undone: boolean, refused: number, box_ids: number[],
 * }} HistoryEntry
 */

/**
 * @typedef {{
 *   phase: "idle" | "running" | "done" | "stopped" | "failed" | "interrupted",
 *   done: number, total: number, message: string,
 * }} Job
 */
/**
 * @typedef {{
 *   revision: number, photo_revision: number, photos: number, classes: LabelClass[],
 *   model: Model | null, predicted: boolean, last_prediction: number, problem: string | null,
 *   job: Job,
 * }} Beat
 */

/** @typedef {"name" | "order" | "survey" | "status" | "class_id" | "verdict"} FilterName */
/** @typedef {Partial<Record<FilterName, string>>} Filters */
/** @typedef {Partial<Record<ShownVerdict | "box", number>>} Counts */
/** @typedef {Photo & { counts: Counts }} QueuedPhoto */
/**
 * @typedef {{ total: number, pending: number, starters: boolean, photos: QueuedPhoto[] }} QueuePage
 */
/**
 * @typedef {{
 *   previous: number[], next: number[], position: number | null, total: number,
 * }} Neighbours
 */

/**
 * @typedef {Place & {
 *   photo_id: number, photo_name: string, score: number | null, window: Xyxy,
 * }} WallItem
 */
/**
 * @typedef {{
 *   revision: number, total: number | null, pending: number, items: WallItem[],
 * }} WallPage
 */

/**
 * @typedef {{
 *   id: number, photo: Pick<Photo, "id" | "name">, box_id: number, xyxy: Xyxy,
 *   box_deleted: boolean,
 * }} Sighting
 */
/**
 * @typedef {{
 *   defect: string, severity: number, note: string, place: string, state?: string,
 * }} FindingDetails
 */
/**
 * @typedef {FindingDetails & {
 *   id: number, state: "open" | "confirmed" | "fixed" | "dismissed", author: string,
 *   flagged_at: string, sightings: Sighting[], revision: number,
 * }} Finding
 */
/** @typedef {{ findings: Finding[], sound: number[], defect_types: string[] }} PhotoFindings */
/** @typedef {{ job: Job & { result: { problems?: string[] } }, pretrained: boolean }} Suspects */

/** @typedef {Place & { op: "add" | "accept" | "reject", photo_id: number }} PlaceOp */
/**
 * @typedef {PlaceOp
 *   | (Place & { op: "replace" })
 *   | { op: "move", id: number, xyxy: Xyxy }
 *   | { op: "reclass", id: number, class_id: number }
 *   | { op: "delete" | "unreject", id: number }
 * } LabelOp
 */
/**
 * @typedef {{
 *   op: "status", photo_id: number, status: Status, note: string, threshold: number,
 * }} StatusOp
 */
/** @typedef {LabelOp | StatusOp} Op */

/**
 * @typedef {"/edits" | "/undo" | "/redo" | "/queue/status" | "/sound" | `/findings${string}`
 *   | `/edits/${number}/insist` | `/photos/${number}/restore`
 * } EditPath
 */
/**
 * Each route takes its own few of these.
 * @typedef {Partial<{
 *   base: number, photo_id: number, ops: Op[], revision: number,
 *   status: Status, note: string, photo_ids: number[],
 *   filter: Omit<Filters, "status"> & { status: string[] },
 *   box_ids: number[], details: FindingDetails, one_insulator: boolean, sound: boolean,
 *   sighting_id: number, into_id: number,
 * }>} Edit
 */
/**
 * @typedef {Edit & {
 *   key: string, author: string, window: string, fingerprint?: string,
 * }} SignedEdit
 */
/**
 * @typedef {{
 *   edit_id: number | null, action: string, photo_ids: number[], refused: number,
 *   detail: string | null, state: PhotoState | null,
 * }} Reply
 */

/**
 * @typedef {{
 *   "/identity": Identity,
 *   "/classes": LabelClass[],
 *   "/classes/counts": Record<string, number>,
 *   "/surveys": Survey[],
 *   "/pulse": Beat,
 *   "/queue": QueuePage,
 *   "/queue/neighbours": Neighbours,
 *   "/wall": WallPage,
 *   "/defect-types": string[],
 *   "/suspects": Suspects,
 *   [path: `/photos/${number}`]: PhotoState,
 *   [path: `/photos/${number}/history`]: HistoryEntry[],
 *   [path: `/photos/${number}/findings`]: PhotoFindings,
 *   [path: `/photos/${number}/nearby-findings`]: Finding[],
 *   [path: `/findings/${string}`]: Finding,
 * }} GetReplies
 */
/**
 * @typedef {Record<EditPath, Reply> & {
 *   [path: `/classes${string}`]: LabelClass[],
 *   "/defect-types": string[],
 *   "/suspects": Suspects,
 * }} PostReplies
 */

export {};
