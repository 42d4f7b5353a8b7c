import assert from "node:assert/strict";
import { test } from "node:test";
import { Outbox } from "../../../assets/editor/outbox.js";

/** An outbox on a storage and a server of its own. The server answers `statuses`, then 200. */
function setUp(t, ...statuses) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [kept, sent] = [new Map(), []];
  const storage = {
    get length() {
      return kept.size;
    },
    key: (i) => [...kept.keys()].reverse()[i] ?? null,
    getItem: (name) => kept.get(name) ?? null,
    setItem: (name, value) => kept.set(name, value),
    removeItem: (name) => kept.delete(name),
  };
  const answer = async (_, { key }) => {
    const status = statuses.shift() ?? 200;
    sent.push(key);
    if (status !== 200) throw { status };
    return key;
  };
  const opened = (scope = "p", post = answer) => new Outbox({ storage, scope, post });
  const outbox = opened();
  const send = (key) => outbox.send("/edits", { key }).catch(({ status }) => status);
  const leaveUnsent = (keys) => {
    const closed = opened("p", () => new Promise(() => {}));
    for (const key of keys) closed.send("/edits", { key });
  };
  return { kept, sent, storage, opened, outbox, send, leaveUnsent };
}

for (const status of [0, 401, 500, 503]) {
  test(`the outbox keeps its order through a failure with status ${status}`, async (t) => {
    const { kept, sent, outbox, send } = setUp(t, status);
    const replies = [send("a"), send("b")];
    await outbox.flush();
    assert.deepEqual([outbox.state, kept.size], ["failed", 2]);
    await outbox.flush();
    assert.deepEqual(await Promise.all(replies), ["a", "b"]);
    assert.deepEqual(sent, ["a", "a", "b"]);
    assert.deepEqual([outbox.state, kept.size], ["saved", 0]);
  });
}

test("it tries again by itself after a second", async (t) => {
  const { sent, outbox, send } = setUp(t, 503);
  const reply = send("a");
  await outbox.flush();
  t.mock.timers.tick(999);
  assert.deepEqual(sent, ["a"]);
  t.mock.timers.tick(1);
  assert.equal(await reply, "a");
});

test("a refused edit does not hold up the next", async (t) => {
  const { send } = setUp(t, 409);
  assert.deepEqual([await send("a"), await send("b")], [409, "b"]);
});

test("only an edit that is held up can be discarded, and the next then goes", async (t) => {
  const { outbox, send } = setUp(t, 200, 500);
  const replies = [send("a"), send("b"), send("c")];
  await outbox.discardOldest();
  await outbox.discardOldest();
  assert.deepEqual(await Promise.all(replies), ["a", 500, "c"]);
});

test("a new window takes up only its own project's edits", async (t) => {
  const { kept, sent, opened, leaveUnsent } = setUp(t);
  leaveUnsent("cba");
  await opened("another").flush();
  assert.deepEqual(sent, []);
  await opened().flush();
  assert.deepEqual([sent, kept.size], [["c", "b", "a"], 0]);
});

for (const read of ["key", "getItem"]) {
  test(`an edit that another window settles just before \`${read}\` is left out`, async (t) => {
    const { kept, sent, storage, opened, leaveUnsent } = setUp(t);
    leaveUnsent("ab");
    const [[oldest], plainRead] = [kept.keys(), storage[read]];
    storage[read] = (which) => {
      kept.delete(oldest);
      return plainRead(which);
    };
    await opened().flush();
    assert.deepEqual(sent, ["b"]);
  });
}

test("with storage full an edit still goes", async (t) => {
  const { storage, outbox, send } = setUp(t);
  storage.setItem = () => {
    throw new Error("full");
  };
  const reply = send("a");
  assert.deepEqual([outbox.isFragile, await reply, outbox.isFragile], [true, "a", false]);
});
