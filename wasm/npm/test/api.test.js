// The installed package's functions in Node, beside the command line.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { asNotepad, binary, cli, key, keyFile, root, scratchFile } from "../../../site/test/harness/command.js";
import { longMessage, write } from "./project.js";

const { decrypt, encrypt, inspect, keygen, LmcipherError, puzzle, solve } = await import(write("api.js", 'export * from "lmcipher";'));

const everyByte = Buffer.from(Array.from({ length: 300 }, (_, i) => i));
const note =
  "My brother left the garden gate open last night, and by morning the sheep had eaten every flower that we planted in the spring.";
const textOf = (bytes) => Buffer.from(bytes).toString();

/** The exit status is not 0 if an answer is uncertain. */
const cliJSON = (args, input) => JSON.parse(spawnSync(binary, [...args, "--json"], { input }).stdout);

/** Runs the command line from one file to another on a terminal, and types the passphrase at each prompt. */
async function withPassphrase(command, input, passphrase) {
  const env = { ...process.env, PROGRAM: binary, IN: scratchFile("in", input), OUT: scratchFile("out") };
  const terminal = spawn("script", ["-qec", `"$PROGRAM" ${command} -p -o "$OUT" "$IN"`, "/dev/null"], { env });
  terminal.stdout.on("data", (shown) => /: $/.test(shown) && terminal.stdin.write(`${passphrase}\n`));
  assert.deepEqual(await once(terminal, "exit"), [0, null]);
  return fs.readFileSync(env.OUT);
}

/** Runs work, and returns its result, the workers that it started, and the steps that those did for a leader. */
async function watchingWorkers(work) {
  const seen = { workers: [], steps: 0 };
  const watch = (worker) => {
    seen.workers.push(worker);
    worker.on("message", ({ type }) => (seen.steps += type === "publish"));
  };
  await keygen(); // so that one worker is there already
  process.on("worker", watch);
  const result = await work().finally(() => process.off("worker", watch));
  return { ...seen, result };
}

/** A worker that has ended has no id. */
const ended = (worker) => worker.threadId === -1 || (worker.ref(), once(worker, "exit"));

test("ciphertexts and keys pass to and from the command line", async () => {
  const ownKey = await keygen();
  const ownKeyFile = scratchFile("own.key", ownKey);
  for (const flags of [[], ["--armor"], ["--compact"], ["--armor", "--compact"]]) {
    const options = Object.fromEntries(flags.map((flag) => [flag.slice(2), true]));
    const sealed = await encrypt(everyByte, { key: ownKey, ...options });
    assert.equal(typeof sealed === "string", flags.includes("--armor"));
    assert.deepEqual(cli(["decrypt", "-k", ownKeyFile], sealed), everyByte);
    assert.deepEqual(await inspect(sealed), cliJSON(["inspect"], sealed));
    assert.equal((await inspect(sealed)).variant, options.compact ? "compact" : "sealed");
    assert.deepEqual(await decrypt(cli(["encrypt", "-k", keyFile, ...flags], everyByte), { key }), new Uint8Array(everyByte));
  }
  assert.deepEqual(await decrypt(await encrypt("", { key }), { key }), new Uint8Array());
});

test("so do those with a passphrase, however its accents are typed", async () => {
  const passphrase = "cr\u00e8me br\u00fbl\u00e9e at the old mill";
  const sealed = await encrypt(note, { passphrase: passphrase.normalize("NFD") });
  assert.deepEqual(await inspect(sealed), cliJSON(["inspect"], sealed));
  assert.equal(textOf(await withPassphrase("decrypt", sealed, passphrase)), note);
  assert.equal(textOf(await decrypt(await withPassphrase("encrypt", note, passphrase), { passphrase })), note);
});

test("the format's vectors give their messages or their codes", async () => {
  let tried = 0;
  for (const version of ["v1", "v2"]) {
    const folder = path.join(root, "shared/vectors", version);
    // The site's tests have the slow ones too: those with a passphrase, and those that succeed.
    const quick = ({ key, expect, name }) => key && (expect !== "success" || /armor|gpt2/.test(name));
    for (const { name, key, model, expect, released_sha256 } of JSON.parse(fs.readFileSync(`${folder}/index.json`)).filter(quick)) {
      const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
      const outcome = await decrypt(fs.readFileSync(`${folder}/${name}.lmc`), { key }).then(digest, ({ code }) => code);
      assert.equal(outcome, model !== "tiny" ? "model" : expect === "success" ? released_sha256 : expect, name);
      tried++;
    }
  }
  assert.ok(tried > 30);
});

test("bytes may come in any form, and are neither changed nor read later", async () => {
  const whole = new Uint8Array([9, 9, 1, 2, 3, 4, 9, 9]);
  for (const message of [whole.subarray(2, 6), new DataView(whole.buffer, 2, 4), new Uint16Array(whole.buffer, 2, 2), whole.slice(2, 6).buffer]) {
    const sealed = await encrypt(message, { key: asNotepad(key) });
    const copy = sealed.slice();
    assert.deepEqual([...(await decrypt(sealed, { key }))], [1, 2, 3, 4]);
    assert.deepEqual([sealed, message.byteLength], [copy, 4]);
  }
  const [message, keyBytes] = [Buffer.from("first"), Buffer.from(key)];
  const sealing = encrypt(message, { key: keyBytes });
  for (const bytes of [message, keyBytes]) bytes.fill(0);
  assert.equal(textOf(await decrypt(await sealing, { key })), "first");
});

test("puzzles and answers are the command line's", async () => {
  const latin = path.join(root, "shared/models/la/la.ngram");
  const gaul = "Gallia est omnis divisa in partes tres, quarum unam incolunt Belgae, aliam Aquitani.";
  for (const [text, recipe, recipeFlags, options, flags] of [
    [note, {}, [], undefined, []],
    [note, { alphabet: "k1", keyword: "harbour" }, ["--alphabet", "k1", "--keyword", "harbour"], { top: 3, noSelf: true }, ["--top", "3", "--no-self"]],
    [note, { cipher: "vigenere", groups: true }, ["--cipher", "vigenere", "--groups"], { cribs: ["sheep"] }, ["--crib", "sheep"]],
    [gaul, { language: "la" }, ["--lang", "la"], { language: fs.readFileSync(latin) }, ["--lang", latin]],
  ]) {
    const made = await puzzle(text, { seed: 7, ...recipe });
    assert.deepEqual(made, cliJSON(["puzzle", "--seed", "7", ...recipeFlags], text));
    assert.deepEqual(await solve(asNotepad(made.ciphertext), options), cliJSON(["solve", ...flags], made.ciphertext));
  }
  assert.notDeepEqual((await puzzle(note)).key, (await puzzle(note)).key);
});

test("garbled text is repaired, as bytes or as a string, and its key serves again", async () => {
  const garble = (text) => Buffer.from(text).map((code) => code - 29); // as some PDFs number their glyphs
  const repaired = await solve(garble(note));
  assert.deepEqual([repaired.plaintext, repaired.cipher], [note, "charcode"]);
  assert.deepEqual(repaired, cliJSON(["solve"], garble(note)));
  assert.equal((await solve(textOf(garble("the open gate")), { fontKey: repaired.fontKey })).plaintext, "the open gate");
});

test("a search reports its progress, and gives its best when time is up", async () => {
  const stages = new Set();
  const result = await solve("qwe rty uio pas dfg hjk lzx cvb", { exact: true, order: 5, timeoutMs: 1, onProgress: ({ stage }) => stages.add(stage) });
  assert.deepEqual([result.timedOut, result.optimal, stages.has("searching")], [true, false, true]);
});

test("a bad call rejects with a code, and says what is wrong without quoting a secret", async () => {
  const sealed = await encrypt("x", { key });
  for (const [call, code, message] of [
    [() => encrypt("x"), "argument", /either the option key or the option passphrase/],
    [() => encrypt("x", { key, passphrase: "p" }), "argument", /either/],
    [() => encrypt("x", key), "argument", /options must be an object; it is a string$/],
    [() => encrypt("x", { key, armour: true }), "argument", /no option "armour"; there are .*armor/],
    [() => encrypt("x", { key, compact: "no" }), "argument", /compact must be true or false/],
    [() => encrypt("x", { key: keygen() }), "argument", /key must be a string or bytes; it is of type Promise/],
    [() => encrypt("x", { passphrase: "" }), "argument", /passphrase .* it is an empty string/],
    [() => encrypt("x", { key, signal: new AbortController() }), "argument", /must be an AbortSignal/],
    [() => encrypt("x", { key, threads: 0 }), "argument", /whole number from 1/],
    [() => encrypt(undefined, { key }), "argument", /message must be a string or bytes; it is undefined/],
    [() => encrypt("\ud83d", { key }), "argument", /surrogate/],
    [() => encrypt(new Uint8Array((64 << 20) + 1), { key }), "input", /limit of 64 MiB/],
    [() => encrypt("x", { key: "my.key" }), "keyfile", /^the option key: it holds no lmcipher key/],
    [() => encrypt("x", { key: key.slice(0, -3) }), "keyfile", /mistyped or cut short/],
    [async () => encrypt("x", { key: key + (await keygen()) }), "keyfile", /holds 2 keys/],
    [async () => decrypt(sealed, { key: await keygen() }), "key", /wrong key/],
    [() => decrypt(sealed, { passphrase: "p" }), "key", /encrypted with a key/],
    [() => inspect("hello"), "format", /not a valid ciphertext/],
    [() => solve(" "), "input", /empty/],
    [() => solve("abc", { language: "EN" }), "argument", /one of .*en.*, or the bytes of a model/],
    [() => solve("abc", { cipher: "enigma" }), "argument", /no cipher "enigma"; there are substitution/],
    [() => solve("abc", { hints: "A=e" }), "argument", /array of strings/],
    [() => solve("abc", { top: 101 }), "argument", /from 1 to 100/],
    [() => puzzle("abc", { keyword: "harbour" }), "argument", /needs the alphabet/],
  ]) {
    await assert.rejects(call(), (error) => {
      assert.ok(error instanceof LmcipherError, String(call));
      assert.deepEqual([error.name, error.code], ["LmcipherError", code], String(call));
      assert.match(error.message, message);
      assert.doesNotMatch(error.message, /SECRET-KEY/);
      return true;
    });
  }
});

test("long work is shared with helpers, which end with it, and short work starts none", async () => {
  const reports = [];
  const sealing = await watchingWorkers(() => encrypt(longMessage, { key, threads: 3, onProgress: (report) => reports.push(report) }));
  assert.equal(textOf(cli(["decrypt", "-k", keyFile], sealing.result)), longMessage);
  assert.deepEqual(reports.at(-1), { bytes: Buffer.byteLength(longMessage), total: Buffer.byteLength(longMessage) });
  const opening = await watchingWorkers(() => decrypt(sealing.result, { key, threads: 3 }));
  assert.equal(textOf(opening.result), longMessage);

  const { ciphertext } = await puzzle(note, { cipher: "homophonic", groups: true, seed: 1 });
  const solving = await watchingWorkers(() => solve(ciphertext, { homophonic: true, language: "en", threads: 3 }));
  assert.deepEqual(solving.result, cliJSON(["solve", "--homophonic", "--lang", "en"], ciphertext));

  for (const { workers, steps } of [sealing, opening, solving]) {
    assert.ok(steps > 0 && workers.length <= 3, `${workers.length} helpers did ${steps} steps`);
    await Promise.all(workers.map(ended));
  }
  assert.deepEqual((await watchingWorkers(() => encrypt(note, { key, threads: 3 }))).workers, []);
});

test("if a helper dies, the leader does its work", async (t) => {
  const dieOnFirstStep = (worker) => worker.on("message", ({ type }) => type === "question" && worker.terminate());
  await keygen();
  process.on("worker", dieOnFirstStep);
  t.after(() => process.off("worker", dieOnFirstStep));
  const message = longMessage.slice(0, 30_000);
  assert.equal(textOf(cli(["decrypt", "-k", keyFile], await encrypt(message, { key, threads: 2 }))), message);
});

test("an abort rejects with its reason, ends the workers, and spares other calls", async () => {
  const [stop, reason] = [new AbortController(), new Error("enough")];
  const helperWorks = new Promise((resolve) => process.once("worker", (worker) => worker.once("message", () => resolve(worker))));
  const long = assert.rejects(encrypt(new Uint8Array(10e6), { key, threads: 2, signal: stop.signal }), reason);
  const helper = await helperWorks;
  const other = encrypt("spared", { key });
  stop.abort(reason);
  await Promise.all([long, ended(helper)]);
  assert.equal(textOf(await decrypt(await other, { key })), "spared");
  await assert.rejects(keygen({ signal: AbortSignal.abort() }), { name: "AbortError" });
  const onProgress = () => assert.fail(reason);
  await assert.rejects(encrypt(new Uint8Array(10e6), { key, onProgress }), reason);
});

test("concurrent calls each get their own result, and may share a signal", async (t) => {
  const warn = t.mock.fn();
  process.on("warning", warn);
  const [{ signal }, messages] = [new AbortController(), Array.from({ length: 24 }, (_, i) => `message ${i}`)];
  const opened = await Promise.all(messages.map(async (message) => decrypt(await encrypt(message, { key, signal }), { key, signal })));
  assert.deepEqual([opened.map(textOf), warn.mock.callCount()], [messages, 0]);
});
