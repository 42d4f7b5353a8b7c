/**
 * Edits on their way to the server: in order, one at a time, and stored until they are answered.
 *
 * Each is stored under a name of its own, so windows never overwrite one another's. A window that
 * opens takes up whatever is stored; the edit's key makes it harmless if two windows send it.
 */

import { Emitter } from "./emitter.js";

/** @import { ApiError } from "./api.js" */
/** @import { EditPath, Reply, SignedEdit } from "./protocol.js" */

/** @typedef {{ name: string, path: EditPath, body: SignedEdit, unstored?: boolean }} Entry */
/** @typedef {{ reply: Reply, error?: never } | { reply?: never, error: ApiError }} Answer */
/** @typedef {(path: EditPath, body: SignedEdit) => Promise<Reply>} Post */

const RETRY_MS = 1000;
// The server has understood and will never take it. After any other failure it may yet.
const REFUSALS = [400, 404, 409, 413, 422];

/** @typedef {{ answer: [Answer], change: [] }} OutboxEvents */

/** Emits `change` when `state` may be new. @extends {Emitter<OutboxEvents>} */
export class Outbox extends Emitter {
  /** Oldest first. @type {Entry[]} */
  entries;
  /** Why the oldest entry is held up, or null. @type {ApiError | null} */
  failure = null;
  #storage;
  #prefix;
  #post;
  /** @type {Map<Entry, PromiseWithResolvers<Reply>>} */
  #waiting = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #stamp = 0;

  /**
   * `scope` keeps projects apart in `storage`.
   * @param {{ storage: Storage, scope: string, post: Post }} parts
   */
  constructor({ storage, scope, post }) {
    super();
    this.#storage = storage;
    this.#prefix = `lineside.outbox.${scope}.`;
    this.#post = post;
    // Another window may remove an entry at any moment, on having it answered.
    const names = Array.from({ length: storage.length }, (_, i) => storage.key(i) ?? "");
    this.entries = names
      .filter((name) => name.startsWith(this.#prefix))
      .sort()
      .flatMap((name) => {
        const stored = storage.getItem(name);
        return stored ? [{ name, ...JSON.parse(stored) }] : [];
      });
    this.#stamp = parseInt(this.entries.at(-1)?.name.slice(this.#prefix.length) ?? "0", 10);
  }

  get state() {
    if (!this.entries.length) return "saved";
    return this.failure ? "failed" : "saving";
  }

  /** Whether closing the window now would lose an edit, the browser's storage being full. */
  get isFragile() {
    return this.entries.some((entry) => entry.unstored);
  }

  /**
   * Resolves to the server's reply, however long that takes, or rejects with its refusal.
   * @param {EditPath} path @param {SignedEdit} body
   */
  send(path, body) {
    this.#stamp = Math.max(Date.now(), this.#stamp + 1);
    /** @type {Entry} */
    const entry = { name: `${this.#prefix}${this.#stamp}.${body.key}`, path, body };
    try {
      this.#storage.setItem(entry.name, JSON.stringify({ path, body }));
    } catch {
      entry.unstored = true;
    }
    this.entries.push(entry);
    /** @type {PromiseWithResolvers<Reply>} */
    const answered = Promise.withResolvers();
    this.#waiting.set(entry, answered);
    this.emit("change");
    this.flush();
    return answered.promise;
  }

  /** Resolves when all is sent, or held up. */
  async flush() {
    if (this.entries.length) this.#sending ??= this.#drain();
    return this.#sending;
  }

  /** Give up an edit that the server keeps failing on, so that those behind it can go. */
  discardOldest() {
    if (this.failure) this.#settle(this.entries[0], { error: this.failure });
    return this.flush();
  }

  async #drain() {
    clearTimeout(this.#timer);
    while (this.entries.length) {
      const [entry] = this.entries;
      /** @type {Answer} */
      const answer = await this.#post(entry.path, entry.body).then(
        (reply) => ({ reply }),
        (error) => ({ error }),
      );
      if (answer.error && !REFUSALS.includes(answer.error.status)) {
        this.failure = answer.error;
        this.#timer = setTimeout(() => this.flush(), RETRY_MS);
        this.emit("change");
        break;
      }
      this.#settle(entry, answer);
    }
    this.#sending = null;
  }

  /** @param {Entry} entry @param {Answer} answer */
  #settle(entry, answer) {
    this.entries = this.entries.filter((other) => other !== entry);
    this.#storage.removeItem(entry.name);
    this.failure = null;
    const waiting = this.#waiting.get(entry);
    this.#waiting.delete(entry);
    if (answer.error) waiting?.reject(answer.error);
    else waiting?.resolve(answer.reply);
    this.emit("answer", answer);
    this.emit("change");
  }
}
