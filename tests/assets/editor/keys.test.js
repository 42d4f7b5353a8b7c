import assert from "node:assert/strict";
import { test } from "node:test";
import { chordOf } from "../../../assets/editor/keys.js";

for (const [event, chord] of [
  [{ key: "Z", code: "KeyZ", metaKey: true, shiftKey: true }, "Ctrl+Shift+Z"],
  [{ key: "Y", code: "KeyY" }, "Y"],
  [{ key: "y", code: "KeyZ" }, "Y"],
  [{ key: "в", code: "KeyD" }, "D"],
  [{ key: "Process", code: "KeyR" }, "R"],
  [{ key: "&", code: "Digit1" }, "1"],
  [{ key: "?", code: "Digit7", shiftKey: true }, "?"],
  [{ key: "ArrowUp", code: "ArrowUp", shiftKey: true }, "Shift+↑"],
  [{ key: "¡", code: "Digit1", altKey: true }, "Alt+1"],
]) {
  test(`keys work with caps lock and on other layouts: ${event.key} on ${event.code}`, () => {
    assert.equal(chordOf(event), chord);
  });
}
