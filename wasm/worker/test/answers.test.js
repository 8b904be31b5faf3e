import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { root, startWorker, testToken } from "./harness.js";
import { bytes, maxBody, maxMessage, newKey, refusal, until } from "./tools.js";

const vectorFile = (name) => readFileSync(join(root, "../../shared/vectors", name));
const vectors = ["v1", "v2"].flatMap((folder) => JSON.parse(vectorFile(`${folder}/index.json`)).map((v) => ({ ...v, folder })));
const [current, previous, stranger] = ["current", "previous", "stranger"].map(newKey);
const note = Buffer.from("Meet me by the old oak at noon.\n");
const sealed = current.encrypt(note);

const worker = await startWorker({ key: current.text + previous.text });
after(() => worker.close());

test("the upload is under 10 MB gzipped", (t) => {
  const files = readdirSync(join(root, "dist")).filter((name) => /\.(js|wasm)$/.test(name));
  const size = files.reduce((sum, name) => sum + gzipSync(readFileSync(join(root, "dist", name))).length, 0);
  t.diagnostic(`${(size / 1e6).toFixed(2)} MB`);
  assert.equal(files.length, 2);
  assert.ok(size < 10e6);
});

test("the format's vectors pass", async (t) => {
  assert.ok(vectors.length > 40);
  for (const key of new Set(vectors.map((v) => v.key ?? vectors[0].key))) {
    const keyed = await startWorker({ key });
    t.after(() => keyed.close());
    for (const v of vectors.filter((v) => (v.key ?? vectors[0].key) === key)) {
      const response = await keyed.decrypt(vectorFile(`${v.folder}/${v.name}.lmc`));
      if (v.passphrase && v.expect !== "format") {
        assert.equal(await refusal(response), "422 passphrase", v.name);
      } else if (v.model !== "tiny" || v.expect === "model") {
        assert.equal(await refusal(response), "422 model", v.name);
      } else if (v.expect !== "success") {
        assert.equal(await refusal(response), `400 ${v.expect}`, v.name);
      } else {
        assert.equal(response.status, 200, v.name);
        assert.equal(createHash("sha256").update(await bytes(response)).digest("hex"), v.released_sha256, v.name);
      }
    }
  }
});

test("what the command line encrypts comes back byte for byte, under either key", async () => {
  const everyByte = Buffer.from(Array.from({ length: 700 }, (_, i) => i % 256));
  for (const message of [Buffer.alloc(0), note, everyByte, Buffer.from("<script>alert(1)</script>\r\n\0日本語")]) {
    for (const body of [current.encrypt(message), previous.encrypt(message, "-a"), current.encrypt(message, "--tune", "all")]) {
      const response = await worker.decrypt(body, { "Accept-Encoding": "gzip, br", Origin: "https://example.com" });
      assert.deepEqual(await bytes(response), message);
      assert.equal(response.headers.get("Content-Type"), "application/octet-stream");
      assert.equal(response.headers.get("Cache-Control"), "no-store");
      assert.equal(response.headers.get("X-Content-Type-Options"), "nosniff");
      assert.equal(response.headers.get("Access-Control-Allow-Origin"), null);
    }
  }
});

test("each refusal has its status", async () => {
  const post = (init) => worker.ask("/v1/decrypt", { method: "POST", ...init });
  const unsized = (body) => new Blob([body]).stream();
  assert.equal(await refusal(await post({ body: sealed })), "401 token");
  assert.equal(await refusal(await worker.decrypt(sealed, { Authorization: `Bearer ${testToken}x` })), "401 token");
  assert.equal(await refusal(await worker.decrypt(undefined)), "400 format");
  assert.equal(await refusal(await worker.decrypt(stranger.encrypt(note))), "400 key");
  assert.equal(await refusal(await worker.decrypt(sealed.subarray(0, -1))), "400 damaged");
  assert.equal(await refusal(await worker.decrypt(current.encrypt(Buffer.alloc(maxMessage + 1)))), "413 size");
  assert.equal(await refusal(await worker.decrypt(Buffer.alloc(maxBody + 1))), "413 size");
  assert.equal(await refusal(await worker.decrypt(unsized(Buffer.alloc(maxBody + 1)))), "413 size");
  assert.equal(await refusal(await post({ method: "OPTIONS" })), "405 method");
  assert.equal(await refusal(await worker.ask("/")), "404 path");
  assert.deepEqual(await bytes(await worker.decrypt(unsized(sealed))), note);
  assert.deepEqual(await (await worker.ask("/healthz")).json(), { status: "ok", decrypt: true });
  assert.equal((await worker.ask("/healthz", { method: "HEAD" })).status, 200);
  assert.equal(worker.log(), "");
});

test("a public name is answered only over HTTPS", async () => {
  // Both go to the local workerd, which is only told that this was the address.
  const send = (url) => worker.runtime.dispatchFetch(url, { method: "POST", body: sealed, headers: { Authorization: `Bearer ${testToken}` } });
  assert.equal(await refusal(await send("http://lmcipher.example/v1/decrypt")), "403 tls");
  assert.deepEqual(await bytes(await send("https://lmcipher.example/v1/decrypt")), note);
});

test("only a page on an allowed origin can call it, and read its errors", async (t) => {
  const page = "https://app.example";
  const asks = { "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type" };
  const preflight = (from, Origin) => from.ask("/v1/decrypt", { method: "OPTIONS", headers: { Origin, ...asks } });
  const told = (response) => [response.status, response.headers.get("Access-Control-Allow-Origin")];
  assert.deepEqual(told(await preflight(worker, page)), [405, null]);

  for (const origins of ["https://other.example, https://App.example/\n", ["https://other.example", page]]) {
    const open = await startWorker({ key: current.text, origins });
    t.after(() => open.close());
    const answer = await preflight(open, page);
    assert.deepEqual(told(answer), [204, page]);
    assert.match(answer.headers.get("Access-Control-Allow-Headers"), /^authorization, ?content-type$/);
    assert.deepEqual(told(await open.decrypt(sealed, { Origin: page })), [200, page]);
    assert.deepEqual(told(await open.decrypt(sealed, { Origin: page, Authorization: "" })), [401, page]);
    const inTheClear = await open.runtime.dispatchFetch("http://lmcipher.example/v1/decrypt", { method: "OPTIONS", headers: { Origin: page, ...asks } });
    assert.deepEqual(told(inTheClear), [403, null]);
    assert.deepEqual(told(await preflight(open, "https://stranger.example")), [204, null]);
    assert.deepEqual(told(await open.decrypt(sealed, { Origin: "https://stranger.example" })), [200, null]);
  }

  const off = await startWorker({ key: null, origins: page });
  t.after(() => off.close());
  assert.deepEqual(told(await off.decrypt(sealed, { Origin: page })), [503, page]);
});

test("secrets work as they are pasted", async (t) => {
  const token = "a,token,with,commas/and+more=signs!";
  const pasted = await startWorker({ key: `\ufeff${current.text.replaceAll("\n", "\r\n")}`, token: `${token}\r\n` });
  t.after(() => pasted.close());
  assert.deepEqual(await bytes(await pasted.decrypt(sealed, { Authorization: `Bearer ${token}` })), note);
});

test("without good settings decryption is off, and the log says why and quotes no secret", async (t) => {
  const line = current.text.trim().split("\n").at(-1);
  for (const [secrets, why] of [
    [{ key: null }, /needs the secrets/],
    [{ key: line, token: null }, /needs the secrets/],
    [{ key: line, token: "too-short-a-token" }, /32 characters/],
    [{ key: line.slice(0, -1) }, /LMCIPHER_KEY: the key on line 1 is mistyped/],
    [{ key: line, origins: testToken }, /LMCIPHER_ORIGINS: origin 1: it must be https/],
  ]) {
    const off = await startWorker(secrets);
    t.after(() => off.close());
    assert.equal(await refusal(await off.decrypt(sealed)), "503 off");
    assert.deepEqual(await (await off.ask("/healthz")).json(), { status: "ok", decrypt: false });
    await until(`the log says ${why}`, () => why.test(off.log())); // it comes by a pipe of its own
    assert.ok(![line.slice(-20, -1), "too-short", testToken].some((secret) => off.log().includes(secret)));
  }
});
