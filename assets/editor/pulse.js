/** Asks the server what has changed: other people's edits, new predictions, models and photos. */

import { ApiError, get, isServing } from "./api.js";

/** @import { Editor } from "./editor.js" */
/** @import { Beat } from "./protocol.js" */

/**
 * @typedef {{ pulse: Beat, changed: (...names: (keyof Beat)[]) => boolean, error?: undefined }
 *   | { pulse?: undefined, changed?: undefined, error: ApiError }
 * } PulseNews
 */

const BEAT_MS = 1000;
const AWAITING_PREDICTION_MS = 300;
const AFTER_SAVING_MS = 250;
// No restart of the server is quicker.
const RESTART_MS = 2000;

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The editor emits `pulse` at each beat. */
export class Pulse {
  #editor;
  /** @type {Beat | null} */
  #last = null;
  #heardAt = Date.now();
  #timer = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    editor.on("saved", () => this.#schedule(AFTER_SAVING_MS));
    document.addEventListener("visibilitychange", () => this.#schedule(0));
  }

  /** `afresh` takes everything as changed. */
  async beat({ afresh = false } = {}) {
    const editor = this.#editor;
    if (afresh || (editor.isShowing && !document.hidden)) {
      await this.#follow(afresh ? null : this.#last).catch((error) =>
        editor.emit("pulse", { error }),
      );
    }
    const isAwaiting = editor.photo?.model && !editor.photo.predicted;
    this.#schedule(isAwaiting ? AWAITING_PREDICTION_MS : BEAT_MS);
  }

  /** @param {number} delay */
  #schedule(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.beat(), delay);
  }

  /** @param {Beat | null} last */
  async #follow(last) {
    // After a silence, the program that answers may have been started on another project.
    const isInDoubt = Date.now() - this.#heardAt > RESTART_MS;
    if (isInDoubt && !(await isServing(this.#editor.identity.project))) return location.assign("/");
    const [editor, asked] = [this.#editor, this.#editor.photo];
    const pulse = await get("/pulse", { photo_id: asked?.id });
    /** @param {(keyof Beat)[]} names */
    const changed = (...names) => !last || names.some((name) => !same(pulse[name], last[name]));
    // The history only goes back when a backup has been restored.
    const isRestored = pulse.revision < (this.#last?.revision ?? 0);
    if (isRestored) editor.states.forget();
    if (changed("classes")) editor.setClasses(pulse.classes);
    const { photo } = editor;
    const isBehind =
      photo &&
      photo.id === asked?.id &&
      (pulse.photo_revision > photo.revision ||
        pulse.predicted !== photo.predicted ||
        !same(pulse.model, photo.model));
    if (photo && (isBehind || isRestored || changed("classes", "photos"))) {
      await this.#reload(photo.id);
    }
    this.#last = pulse;
    this.#heardAt = Date.now();
    editor.emit("pulse", { pulse, changed });
  }

  /** @param {number} photoId */
  async #reload(photoId) {
    try {
      await this.#editor.states.fetch(photoId);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 400)) throw error;
      // Its survey has been removed.
      this.#editor.states.forget();
      if (this.#editor.photoId === photoId) this.#editor.close();
    }
  }
}
