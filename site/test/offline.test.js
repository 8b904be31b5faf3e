// Working offline, and the change from one version of the site to the next.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { encryptFile } from "./encrypt-page.js";
import { dist, key, scratchFile, settled, site } from "./harness.js";
import { assertStoresOnly, controlled, hasStored } from "./offline-page.js";
import { link, load, press } from "./solve-page.js";

const options = { serviceWorker: true };
/** The solver reads the English model too, for any English words among the Latin. */
const latin = ["Tnyyvn rfg bzavf qvivfn", { language: "la" }];

async function solveLatin(page) {
  await page.goto(site.base + link(...latin));
  await press(page, "#solve");
  assert.equal(await page.textContent("#plaintext"), "Gallia est omnis divisa");
}

test("after a visit to the home page every page works with no host, and no key or message is stored", () => {
  const use = async (page) => {
    await controlled(page);
    assert.ok(!site.requests.some((url) => url.includes("ngram")));
    site.down = true;
    await page.goto(`${site.base}learn.html?from=mail`);
    assert.equal(await settled(page, "#toy .quick"), "done");
    await page.goto(site.base);
    assert.match(await page.textContent("h1"), /^Break a cipher/);

    await page.goto(`${site.base}encrypt.html`);
    await page.fill("#key", key);
    await page.fill("#message", "at noon");
    await encryptFile(page, "note", "at midnight");
    await page.click("#sealed-try");
    await settled(page, "#decrypt-task");
    assert.equal(await page.textContent("#opened-text"), "at midnight");
    assert.equal(await page.evaluate(() => history.state), null);
    await assertStoresOnly(page, dist, []);
  };
  return site.visit("index.html", use, options);
});

test("a language that was used works offline, even from the first visit, and another is named", () => {
  // The service worker is held back, so that the first language is fetched without it.
  let release;
  const held = new Promise((resolve) => (release = resolve));
  site.intercept = (name) => name === "sw.js" && held;
  const use = async (page) => {
    await press(page, "#solve");
    release();
    await hasStored(page, "la-", "en-");
    await load(page, "Ubyn zhaqb", { language: "es" });
    await press(page, "#solve");
    await hasStored(page, "es-");

    site.down = true;
    await page.goto(site.base);
    await solveLatin(page);
    await page.goto(site.base + link("Thgra Zbetra", { language: "de" }));
    await page.waitForFunction(() => document.querySelector("#language").value === "de");
    await page.click("#solve");
    assert.equal(await settled(page, "#solve-task"), "failed");
    assert.match(await page.innerText("#solve-task"), /^Could not load the German model.*check the connection/);
    await assertStoresOnly(page, dist, ["en", "es", "la"]);
  };
  return site.visit(link(...latin), use, options);
});

/** Returns a copy of the site in which the scripts, the core and the languages have other names, as after a change to them. */
function nextVersion() {
  const folder = scratchFile("next");
  const rename = (text) => text.replace(/\b([a-z]+)-(\w{8}\.js|\w{12}\.(wasm|ngram)\.gz)/g, "$1-next$2");
  fs.mkdirSync(path.join(folder, "assets"), { recursive: true });
  for (const file of fs.readdirSync(dist, { recursive: true }).filter((name) => name !== "assets")) {
    const [from, to] = [path.join(dist, file), path.join(folder, rename(file))];
    if (!/\.(html|js)$/.test(file)) fs.symlinkSync(from, to);
    else fs.writeFileSync(to, rename(fs.readFileSync(from, "utf8")).replace(/(?<=version:")(?=\w{12}",pages)/, "next"));
  }
  return folder;
}

/** Runs in the page. It has the browser look for a new version, and returns the state that this reaches. */
async function update() {
  const { installing, waiting } = await (await navigator.serviceWorker.ready).update();
  const worker = installing ?? waiting;
  while (worker.state === "installing") await new Promise((resolve) => (worker.onstatechange = resolve));
  return worker.state;
}

const scriptOf = (page) => page.getAttribute("script[type=module]", "src");

test("a new version leaves an open page alone, is used from the next load, and replaces the old one's files", () => {
  const next = nextVersion();
  const use = async (page) => {
    await controlled(page);
    await solveLatin(page);
    await hasStored(page, "la-", "en-");
    await page.goto(`${site.base}encrypt.html`);
    await page.fill("#message", "half a sentence");

    // A host that is part way through the change gives no version at all.
    site.folder = next;
    site.intercept = (name, response) => name === "learn.html" && response.end(fs.readFileSync(path.join(dist, name)));
    assert.equal(await page.evaluate(update), "redundant");
    site.intercept = undefined;
    assert.equal(await page.evaluate(update), "installed");
    assert.equal(await page.inputValue("#message"), "half a sentence");
    assert.doesNotMatch(await scriptOf(page), /next/);
    // The host no longer has the old core, but an open page could still get it.
    await hasStored(
      page,
      fs.readdirSync(path.join(dist, "assets")).find((name) => name.startsWith("core-")),
    );

    await page.reload();
    assert.match(await scriptOf(page), /next/);
    site.down = true;
    await solveLatin(page);
    assert.match(await scriptOf(page), /next/);

    // With no page of the site open, the browser lets the new version take over.
    await page.goto(new URL("/blank.html", site.base).href);
    await page.waitForFunction(async (scope) => {
      const { waiting, active } = await navigator.serviceWorker.getRegistration(scope);
      return !waiting && active.state === "activated";
    }, site.base);
    await assertStoresOnly(page, next, ["en", "la"]);
  };
  return site.visit("index.html", use, options);
});
