// What follows from requests sharing an isolate.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { startWorker, testToken } from "./harness.js";
import { bytes, fill, maxBody, maxMessage, memory, newKey, places, probe, refusal, stall, until } from "./tools.js";

const key = newKey("key");
const noise = (length, seed = "") => createHash("shake256", { outputLength: length }).update(seed).digest();
const note = Buffer.from("Meet me by the old oak at noon.\n");
const sealed = key.encrypt(note);

async function start(t) {
  const worker = await startWorker({ key: key.text, probe: true });
  t.after(() => worker.close());
  return worker;
}

test("memory stays under 128 MB", async (t) => {
  const worker = await start(t);
  async function check(when) {
    const { wasm, js } = await memory(worker);
    t.diagnostic(`${when}: wasm ${wasm.toFixed(0)} MB, JavaScript ${js.toFixed(0)} MB`);
    assert.ok(wasm > 1 && js > 0 && wasm + js < 128, when);
  }
  const longest = noise(maxMessage);
  const armor = Buffer.from(`\ufeff${key.encrypt(longest, "-a").toString().replaceAll("\n", "\r\n")}`, "utf16le");
  assert.deepEqual(await bytes(await worker.decrypt(armor)), longest);
  await check("the longest message");

  for (let round = 0; round < 50; round++) {
    const good = Array.from({ length: 4 }, async () => assert.deepEqual(await bytes(await worker.decrypt(sealed)), note));
    const bad = Array.from({ length: 6 }, async () => assert.equal(await refusal(await worker.decrypt(noise(20_000))), "400 format"));
    await Promise.all([...good, ...bad]);
  }
  await check("then 500 requests, 10 at a time");

  // Every place holds a body near the limit, while these headers ask for all that they can.
  const greedy = [[1 << 17, 31], [1 << 15, 120], [1 << 12, 64]].map(([dim, chunks]) => {
    const message = Buffer.alloc(chunks * 8, String(dim));
    return [message, key.encrypt(message, "--dim", String(dim), "--set", "chunk=8")];
  });
  const real = [...greedy, [longest, armor]];
  const uploads = await fill(worker, [...real.map(([, body]) => body), ...Array(places - real.length).fill(noise(maxBody))]);
  for (const [i, [message]] of real.entries()) assert.deepEqual(await buffer(await uploads[i].finish()), message);
  await check("then every place full, and the largest dimensions");
  for (const upload of uploads.slice(real.length)) assert.equal((await upload.finish()).statusCode, 400);
  assert.equal((await probe(worker)).programs, 1);
  assert.equal(worker.log(), "");
});

test("requests leave nothing behind", async (t) => {
  const worker = await start(t);
  const junk = noise(maxBody / 2);
  async function wasmAfter(requests) {
    for (let i = 0; i < requests; i++) assert.equal(await refusal(await worker.decrypt(junk)), "400 format");
    return (await probe(worker)).wasmBytes;
  }
  const [warm, later] = [await wasmAfter(50), await wasmAfter(200)];
  assert.ok(later - warm < 3e6, `${warm} bytes became ${later}`);
});

test("requests that overlap each get their own message", async (t) => {
  const worker = await start(t);
  const messages = Array.from({ length: places }, (_, i) => noise(40 * i, String(i)));
  const uploads = await fill(worker, messages.map((message) => key.encrypt(message)));
  const busy = await worker.decrypt(sealed);
  assert.equal(busy.headers.get("Retry-After"), "1");
  assert.equal(await refusal(busy), "429 busy");
  const answers = await Promise.all(uploads.toReversed().map(async (upload) => buffer(await upload.finish())));
  assert.deepEqual(answers.toReversed(), messages);
});

test("clients that leave give up their places", async (t) => {
  const worker = await start(t);
  for (const upload of await fill(worker, Array(places).fill(sealed))) upload.leave();
  await until("a place is free", async () => (await refusal(await worker.decrypt(""))) === "400 format");
  const uploads = await fill(worker, Array(places).fill(sealed));
  for (const upload of uploads) assert.deepEqual(await buffer(await upload.finish()), note);
  assert.equal((await probe(worker)).programs, 1);
});

test("an upload that trickles is given up on", async (t) => {
  const worker = await start(t);
  const upload = await stall(worker, sealed, 2);
  await probe(worker, { skipMs: 61_000 });
  upload.trickle();
  assert.equal(JSON.parse(await buffer(await upload.response)).error, "body");
});

test("places that were lost come back", async (t) => {
  const worker = await start(t);
  const uploads = await fill(worker, Array(places).fill(sealed));
  assert.equal(await refusal(await worker.decrypt(sealed)), "429 busy");
  await probe(worker, { skipMs: 181_000 });
  assert.deepEqual(await bytes(await worker.decrypt(sealed)), note);
  for (const upload of uploads) upload.leave();
});

test("a change of secrets takes effect in a running isolate", async (t) => {
  const worker = await start(t);
  assert.equal((await worker.decrypt(sealed)).status, 200);
  await probe(worker, { secrets: { LMCIPHER_TOKEN: testToken.toUpperCase() } });
  assert.equal(await refusal(await worker.decrypt(sealed)), "401 token");
  await probe(worker, { secrets: {} });
  assert.equal((await worker.decrypt(sealed)).status, 200);
  const Origin = "https://app.example";
  await probe(worker, { secrets: { LMCIPHER_ORIGINS: Origin } });
  assert.equal((await worker.decrypt(sealed, { Origin })).headers.get("Access-Control-Allow-Origin"), Origin);
  await probe(worker, { secrets: { LMCIPHER_KEY: newKey("next").text } });
  assert.equal(await refusal(await worker.decrypt(sealed)), "400 key");
});

test("a program that is cut off in mid-step is replaced", async (t) => {
  const worker = await start(t);
  assert.equal((await worker.decrypt(sealed)).status, 200);
  await probe(worker, { cutOff: true });
  assert.equal((await worker.decrypt(sealed)).status, 500);
  assert.deepEqual(await bytes(await worker.decrypt(sealed)), note);
  assert.equal((await probe(worker)).programs, 2);
});
