import assert from "node:assert/strict";
import { test } from "node:test";
import { get, url } from "../../../assets/editor/api.js";

test("an address leaves out empty parameters, keeps zeros and repeats lists", () => {
  const params = { name: "a&b", survey: null, order: "", offset: 0, status: ["new", "done"] };
  assert.equal(url("/queue", params), "/api/queue?name=a%26b&offset=0&status=new&status=done");
  assert.equal(url("/pulse", { photo_id: undefined }), "/api/pulse");
});

for (const [name, status, body, message] of [
  ["a refusal", 400, '{"detail": "There is no photo 7."}', "There is no photo 7."],
  ["a list of faults", 422, '{"detail": [{}]}', "Lineside answered with error 422."],
  ["a crash", 500, "Internal Server Error", "Lineside answered with error 500."],
]) {
  test(`${name} becomes one sentence`, async (t) => {
    t.mock.method(globalThis, "fetch", async () => new Response(body, { status }));
    await assert.rejects(get("/photos/7"), { status, message });
  });
}

test("no answer, or half of one, has status 0", async (t) => {
  const silence = { status: 0, message: "Lineside is not answering." };
  const { mock } = t.mock.method(globalThis, "fetch", () => Promise.reject(new TypeError()));
  await assert.rejects(get("/photos/7"), silence);
  mock.mockImplementation(async () => new Response('{"id": 7, "na'));
  await assert.rejects(get("/photos/7"), silence);
});
