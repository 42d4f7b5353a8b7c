/** The server's routes. Paths are given without their `/api` prefix. */

const TIMEOUT_MS = 30_000;

/** `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(status, body = {}) {
    const otherwise = status
      ? `Lineside answered with error ${status}.`
      : "Lineside is not answering.";
    super(typeof body.detail === "string" ? body.detail : otherwise);
    this.status = status;
    this.body = body;
  }
}

/** Empty parameters are left out, and a list repeats its name. */
export function url(path, params = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) {
      if ((value ?? "") !== "") query.append(name, value);
    }
  }
  const text = query.toString();
  return `/api${path}${text && "?"}${text}`;
}

export async function request(address, options = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(address, { signal, ...options }).catch(unreachable);
  if (response.ok) return response;
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

export async function get(path, params) {
  const response = await request(url(path, params));
  return response.json().catch(unreachable);
}

export async function post(path, body) {
  const response = await request(url(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json().catch(unreachable);
}

export async function isServing(project) {
  return (await get("/identity")).project === project;
}

export function thumbnailUrl(photoId, fingerprint) {
  return url(`/photos/${photoId}/thumbnail`, { v: fingerprint });
}

export function cropUrl(photoId, xyxy, size, margin) {
  return url(`/photos/${photoId}/crop`, { xyxy: xyxy.join(","), size, margin });
}

function unreachable() {
  throw new ApiError(0);
}
