// The installed package in a browser: in a page that Vite builds, in Vite's dev server, and with no bundler.
// A visit fails if its page asks another host for anything.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { build, createServer } from "vite";
import { cli, key, keyFile, site } from "../../../site/test/harness.js";
import { example, expectedSummary, longMessage, project, summary, write } from "./project.js";

write("main.js", `${example}document.title = ${summary};`);
const page = (head) => `<!doctype html><html><head><link rel="icon" href="data:,">${head}</head></html>`;
const main = '<script type="module" src="./main.js"></script>';
const ownFilesOnly = `<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; worker-src blob:">`;

/** The package's large files that the host has been asked for. */
const fetched = () => site.requests.flatMap((url) => /(\w+)-\w{12}\..*gz$/.exec(url.replace(/\?.*/, ""))?.[1] ?? []).sort();

async function runsTheExample(page) {
  await page.waitForFunction(() => document.title || probe.faults.length);
  assert.equal(await page.evaluate(() => document.title || probe.faults), expectedSummary);
  assert.deepEqual(fetched(), ["core", "en", "worker"]);
}

const config = { root: project, configFile: false, logLevel: "warn" };

test("Vite builds the example, for a sub-path and a strict content policy", async () => {
  write("index.html", page(ownFilesOnly + main));
  await build({ ...config, base: "/some/sub-path/" });
  await site.visit("index.html", runsTheExample, { folder: path.join(project, "dist") });
});

test("Vite's dev server runs the example, though it moves the package's code", async (t) => {
  write("index.html", page(main));
  const server = await createServer({ ...config, base: "/app/", server: { host: "127.0.0.1", port: 0, ws: false } });
  t.after(() => server.close());
  await server.listen();
  // Its client would try to reach the server for hot reloading.
  site.intercept = (file, response) => void (file.endsWith("@vite/client") && response.writeHead(200, { "content-type": "text/javascript" }).end());
  const use = async (page) => {
    await runsTheExample(page);
    assert.ok(site.requests.some((url) => url.includes("/.vite/deps/lmcipher.js")));
  };
  await site.visit("app/", use, { upstream: server.resolvedUrls.local[0] });
});

test("with no bundler, each file is fetched when it is first needed, and the work is done in workers", () => {
  write("bare.html", page('<script type="importmap">{ "imports": { "lmcipher": "./node_modules/lmcipher/index.js" } }</script>'));
  const use = async (page) => {
    const call = (name, ...args) => page.evaluate(([name, args]) => window.lmcipher[name](...args), [name, args]);
    await page.evaluate(async () => void (window.lmcipher = await import(new URL("node_modules/lmcipher/index.js", location))));
    assert.deepEqual(fetched(), []);

    const armored = await call("encrypt", longMessage, { key, armor: true, threads: 2 });
    assert.equal(cli(["decrypt", "-k", keyFile], armored).toString(), longMessage);
    const [leader, ...helpers] = await page.evaluate(() => probe.workers.map(({ ended }) => ended));
    assert.deepEqual([leader, new Set(helpers)], [false, new Set([true])]);
    const open = async ([text, key]) => new TextDecoder().decode(await window.lmcipher.decrypt(text, { key }));
    assert.equal(await page.evaluate(open, [cli(["encrypt", "-a", "--compact", "-k", keyFile], "señor").toString(), key]), "señor");
    assert.deepEqual(fetched(), ["core", "worker"]);

    assert.equal((await call("puzzle", "Gallia est omnis divisa", { language: "la" })).plaintext, "Gallia est omnis divisa");
    assert.deepEqual(fetched(), ["core", "la", "worker"]);

    await page.evaluate(() => void document.head.append(Object.assign(document.createElement("script"), { type: "module", src: "main.js" })));
    await page.waitForFunction(() => document.title);
    assert.equal(await page.evaluate(() => document.title), expectedSummary);
    assert.deepEqual(fetched(), ["core", "en", "la", "worker"]);
  };
  return site.visit("bare.html", use, { folder: project });
});
