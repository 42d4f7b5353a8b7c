/** Property tests that fail the same way every time. */

import assert from "node:assert/strict";

/** Calls `check` with a `between(low, high)` of its own, once for each seed. */
export function forSeeds(count, check) {
  for (let seed = 1; seed <= count; seed++) {
    let state = Math.imul(seed, 0x9e3779b9);
    const between = (low, high) => {
      state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
      return low + ((high - low) * state) / 2 ** 32;
    };
    try {
      check(between);
    } catch (cause) {
      throw new Error(`It fails with seed ${seed}.`, { cause });
    }
  }
}

/** From an icon to a panorama, and as many of each order of magnitude. */
export const photoSize = (between) =>
  [0, 1].map(() => Math.round(Math.exp(between(Math.log(20), Math.log(16_000)))));

export const portSize = (between) => [between(300, 2500), between(300, 1400)].map(Math.round);

export function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  const isClose = actual.every((value, i) => Math.abs(value - expected[i]) <= 1e-6);
  assert.ok(isClose, `[${actual}] is not close to [${expected}]`);
}
