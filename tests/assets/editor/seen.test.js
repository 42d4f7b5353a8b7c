import assert from "node:assert/strict";
import { test } from "node:test";
import { Seen } from "../../../assets/editor/seen.js";
import { View } from "../../../assets/editor/view.js";
import { forSeeds, photoSize, portSize } from "../seeded.js";

test("only a close look counts, and it is not forgotten", () => {
  const [seen, fit] = [new Seen([3200, 2400]), View.fitted([3200, 2400], [800, 600])];
  seen.look(fit);
  assert.equal(seen.share, 0);
  seen.look(fit.centredOn([800, 600], 0.5));
  assert.equal(seen.share, 1 / 4);
  seen.look(fit.centredOn([2400, 600], 0.5));
  assert.equal(seen.share, 1 / 2);
});

test("sweeping ends with everything seen", () => {
  forSeeds(50, (between) => {
    const fit = View.fitted(photoSize(between), portSize(between));
    const seen = new Seen(fit.size);
    for (let left = seen.cells.length; left && seen.share < 1; left--)
      seen.look(seen.nextView(fit));
    assert.equal(seen.share, 1);
    assert.equal(seen.nextView(fit), null);
  });
});
