/** The server's routes. Paths are given without their `/api` prefix. */

/** @import { GetReplies, PostReplies, Reply } from "./protocol.js" */
/** @import { Xyxy } from "./rectangles.js" */

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

const TIMEOUT_MS = 30_000;

/** `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  /** @param {number} status @param {Partial<Reply>} [body] */
  constructor(status, body = {}) {
    const otherwise = status
      ? `Lineside answered with error ${status}.`
      : "Lineside is not answering.";
    super(typeof body.detail === "string" ? body.detail : otherwise);
    this.status = status;
    this.body = body;
  }
}

/**
 * Empty parameters are left out, and a list repeats its name.
 * @param {string} path @param {Query} [params]
 */
export function url(path, params = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) {
      if ((value ?? "") !== "") query.append(name, String(value));
    }
  }
  const text = query.toString();
  return `/api${path}${text && "?"}${text}`;
}

/** @param {string} address @param {RequestInit} [options] */
export async function request(address, options = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(address, { signal, ...options }).catch(unreachable);
  if (response.ok) return response;
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/**
 * @template {keyof GetReplies} Path
 * @param {Path} path
 * @param {Query} [params]
 * @returns {Promise<GetReplies[Path]>}
 */
export async function get(path, params) {
  const response = await request(url(path, params));
  return response.json().catch(unreachable);
}

/**
 * @template {keyof PostReplies} Path
 * @param {Path} path
 * @param {object} body
 * @returns {Promise<PostReplies[Path]>}
 */
export async function post(path, body) {
  const response = await request(url(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json().catch(unreachable);
}

/** @param {string} project */
export async function isServing(project) {
  return (await get("/identity")).project === project;
}

/** @param {number} photoId @param {string} fingerprint */
export function thumbnailUrl(photoId, fingerprint) {
  return url(`/photos/${photoId}/thumbnail`, { v: fingerprint });
}

/** @param {number} photoId @param {Xyxy} xyxy @param {number} [size] @param {number} [margin] */
export function cropUrl(photoId, xyxy, size, margin) {
  return url(`/photos/${photoId}/crop`, { xyxy: xyxy.join(","), size, margin });
}

/** @returns {never} */
function unreachable() {
  throw new ApiError(0);
}
