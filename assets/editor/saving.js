/** Signs edits, hands them to the outbox, and tells the reviewer of any that are refused. */

import { ApiError, isServing, post } from "./api.js";
import { showFailure, toast } from "./dom.js";
import { newId } from "./ids.js";
import { Outbox } from "./outbox.js";

/** @import { Editor } from "./editor.js" */
/** @import { Answer, Post } from "./outbox.js" */
/** @import { Edit, EditPath, Reply } from "./protocol.js" */

const CONFLICT = 409;
const PRECONDITION_FAILED = 412;

export class Saving {
  outbox;
  #editor;
  // Not kept over a reload: a duplicated tab would inherit it, and never hear of a conflict.
  #window = String(newId());

  /** @param {Editor} editor @param {string} project */
  constructor(editor, project) {
    this.#editor = editor;
    /** @type {Post} */
    const guardedPost = async (path, body) => {
      if (this.outbox.failure) await confirmProject(project);
      return post(path, body);
    };
    this.outbox = new Outbox({ storage: localStorage, scope: project, post: guardedPost });
    this.outbox.on("answer", (answer) => this.#answered(answer));
    addEventListener("beforeunload", (event) => this.outbox.isFragile && event.preventDefault());
  }

  /**
   * Resolves to the reply, also when some of the edit was `refused` for another window's sake.
   * @param {EditPath} path @param {Edit} [body] @returns {Promise<Reply>}
   */
  send(path, body = {}) {
    const { photo, author } = this.#editor;
    const isOpenPhoto = photo && (body.photo_id ?? photo.id) === photo.id;
    const signed = {
      key: `${this.#window}-${newId()}`,
      author,
      window: this.#window,
      ...(isOpenPhoto && {
        photo_id: photo.id,
        fingerprint: photo.fingerprint,
        base: photo.revision,
      }),
      ...body,
    };
    return this.outbox.send(path, signed).catch((error) => {
      if (error.status !== CONFLICT) throw error;
      return error.body;
    });
  }

  /** @param {Answer} answer */
  #answered(answer) {
    const { error } = answer;
    const reply = error ? error.body : answer.reply;
    if (reply.state) this.#editor.states.offer(reply.state);
    const { edit_id } = reply;
    if (error?.status === CONFLICT && edit_id) {
      const run = () => this.send(`/edits/${edit_id}/insist`).catch(showFailure);
      toast(error.message, { tone: "warn", action: { label: "Keep mine", run } });
    } else if (error) showFailure(error);
    this.#editor.emit("saved", reply);
  }
}

/**
 * The program that answers after an absence may have been started on another project.
 * @param {string} project
 */
async function confirmProject(project) {
  if (await isServing(project)) return;
  throw new ApiError(PRECONDITION_FAILED, { detail: "Lineside now has another project open." });
}
