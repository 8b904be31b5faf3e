// Whole programs that use the installed package, in JavaScript and in TypeScript, and what the package holds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { example, expectedSummary, installed, project, source, summary, write } from "./project.js";

/** Runs Node, which must end by itself, long before an idle worker would be let go. */
const node = (args, env) =>
  execFileSync(process.execPath, args, { cwd: project, encoding: "utf8", timeout: 50_000, env: { ...process.env, ...env } }).trim();
const read = (name) => fs.readFileSync(path.join(installed, name), "utf8");

test("the README's example runs, and the process then ends", () => {
  assert.equal(node([write("example.js", `${example}console.log(${summary});`)]), expectedSummary);
});

test("however Node is started, it waits for each call and for nothing else", () => {
  const twoCalls = "({ keygen }) => keygen().then(() => keygen()).then((key) => console.log(key.includes('SECRET-KEY')))";
  const script = `import("lmcipher").then(${twoCalls})`;
  assert.equal(node(["-e", script]), "true");
  assert.equal(node(["--input-type=module", "-e", script]), "true");
  assert.equal(node(["-e", script], { NODE_OPTIONS: "--input-type=module" }), "true");
  assert.equal(node([write("common.cjs", `(async () => (${twoCalls})(await import("lmcipher")))()`)]), "true");
});

test("the process ends soon after an abort, with minutes of work left", () => {
  const script = `
    import { encrypt, keygen } from "lmcipher";
    const stop = new AbortController();
    await encrypt(new Uint8Array(60e6), { key: await keygen(), signal: stop.signal, onProgress: () => stop.abort() })
      .catch((error) => console.log(error.name));`;
  assert.equal(node([write("abort.js", script)]), "AbortError");
});

test("a missing model is an error that names it, and only for a call that needs it", (t) => {
  const model = path.join(installed, "lmcipher", fs.readdirSync(path.join(installed, "lmcipher")).find((name) => name.startsWith("es-")));
  fs.renameSync(model, `${model}.away`);
  t.after(() => fs.existsSync(model) || fs.renameSync(`${model}.away`, model));
  const script = `
    import fs from "node:fs";
    import { solve } from "lmcipher";
    const spanish = () => solve("Ho fdih hvwd hq od fdmd dcxo gh od frflqd", { language: "es" }).then((r) => r.language, (e) => e.code + " " + e.message);
    console.log((await solve("Gur pbssrr vf va gur oyhr gva.")).verdict);
    console.log(await spanish());
    fs.renameSync(process.argv[2] + ".away", process.argv[2]);
    console.log(await spanish());`;
  assert.match(node([write("missing.js", script), model]), /^(solved|uncertain)\ndownload could not load the Spanish model .*\nes$/);
});

for (const [module, resolution] of [["nodenext", "nodenext"], ["esnext", "bundler"]]) {
  test(`the types hold under ${resolution} resolution`, () => {
    const uses = `
      import { inspect, LmcipherError, puzzle, type ErrorCode } from "lmcipher";
      const text: string = await encrypt(bytes, { passphrase: plaintext + cipher, armor: true, onProgress: ({ bytes, total }) => bytes / total });
      new Blob([sealed, bytes, (await puzzle(text, { seed: 1 })).ciphertext]);
      const length: number | null = (await inspect(text)).messageBytes;
      const codeOf = (error: unknown): ErrorCode | false => error instanceof LmcipherError && error.code;
      // @ts-expect-error: there is no secret
      await encrypt("x", {});
      // @ts-expect-error: there are two
      await decrypt(sealed, { key, passphrase: "p" });
      // @ts-expect-error: there is no such language
      await solve("x", { language: "xx" });
      // @ts-expect-error: only the site is given these
      (await solve("x")).cells;
      // @ts-expect-error: the bridge is the site's alone
      await import("lmcipher/bridge");`;
    const flags = ["--noEmit", "--strict", "--exactOptionalPropertyTypes", "--target", "es2022", "--module", module, "--moduleResolution", resolution];
    assert.equal(node([path.join(source, "node_modules/typescript/bin/tsc"), ...flags, write("uses.ts", example + uses)]), "");
  });
}

test("the package has the public API alone, its notices, and no dependency", () => {
  const names = node(["-e", 'import("lmcipher").then((all) => console.log(Object.keys(all).join(" ")))']);
  assert.equal(names, "LmcipherError decrypt encrypt inspect keygen puzzle solve");
  assert.doesNotMatch(read("index.d.ts"), /lesson|learn|Snapshot|Layout|\bCalls\b/i);
  assert.doesNotMatch(read("package.json"), /dependencies|scripts|private/i);
  for (const notice of ["# Credits", "== Go ==", "== golang.org/x/crypto =="]) assert.ok(read("licenses.txt").includes(notice), notice);
  assert.doesNotMatch(fs.readFileSync(path.join(source, "package-lock.json"), "utf8"), /"resolved"/);
});
