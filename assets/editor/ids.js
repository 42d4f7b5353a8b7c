/** A random positive integer of 52 bits. Choosing ids here lets editing go on without the server. */
export function newId() {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high >>> 12) * 2 ** 32 + low + 1;
}
