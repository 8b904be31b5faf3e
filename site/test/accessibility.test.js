// axe-core finds no fault in any page, light or dark, as it opens or after a result or an error.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { encryptFile } from "./encrypt-page.js";
import { addScript, browserName, chooseFile, phone, settled, site } from "./harness.js";
import { done, encipher, load, press, short } from "./solve-page.js";

const skip = browserName !== "chromium" && "axe-core is slow, and reads markup and styles that are the same in every browser";
const axeSource = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Each takes its page through its states, and calls check in each with the part of the page that has changed. */
const tours = {
  "index.html": (page, check) => check("html"),

  async "encrypt.html"(page, check) {
    await check("html");
    await encryptFile(page, "note", "hello");
    await page.click("#sealed-try");
    await settled(page, "#decrypt-task");
    await page.click("#guess summary");
    await page.locator("#guess-text:not(:empty)").waitFor();
    await check("main");

    await page.check("#compact");
    await encryptFile(page, "other", "There was nothing in the 密 house.");
    await page.fill("#key", "no key");
    await page.check("[name=secret][value=passphrase]");
    await page.fill("#passphrase", "weak");
    await page.click("#decrypt");
    assert.equal(await settled(page, "#decrypt-task"), "failed");
    await check("main");
  },

  async "solve.html"(page, check) {
    await done(page);
    await check("html");
    await page.click("#options-toggle");
    await chooseFile(page, "puzzle-choose", "big.txt", "x".repeat(200_001));
    assert.equal(await settled(page, "#file-task"), "failed");
    await check("#puzzle-zone");

    await page.click("#make");
    await settled(page, "#maker-task");
    await page.locator("#board button").first().click();
    await page.keyboard.type("zq");
    await press(page, "#check");
    await check("main");

    await load(page, short, { language: "en" });
    await press(page, "#solve");
    await page.click("#share");
    await check("#workspace");
    await page.locator("#order").evaluate((order) => (order.value = "1"));
    await press(page, "[value=exact]");
    await check("#proof");

    const saying = "Just before the storm we brought the little boats into the harbour for the night";
    await load(page, encipher(saying, "--cipher", "vigenere", "--keyword", "lemon"), { language: "en", cipher: "vigenere" });
    await press(page, "#solve");
    await check("#answer");
    await load(page, "Gur pbssrr vf va gur oyhr gva.\n1914", { language: "en", lines: "on" });
    await press(page, "#solve");
    await check("#lines");

    await page.selectOption("#examples", { label: "Garbled text from a PDF" });
    await press(page, "#solve");
    await check("#workspace");

    await page.click("#make-worksheet");
    await page.locator("#worksheet[open]").waitFor();
    await check("#worksheet");
  },

  async "learn.html"(page, check) {
    await settled(page, "#toy .quick");
    await check("html");
    const click = (id, name) => page.locator(id).getByRole("button", { name }).click();
    await click("#overview", "Encrypt");
    await settled(page, "#overview .task");
    await click("#game", "Ask for A");
    await click("#game", "Challenge me");
    await click("#game", "It was A");
    await click("#sizes", "Prose");
    await click("#score", "Load the English model");
    await page.locator("#caesar").getByRole("textbox").fill("a".repeat(1001));
    assert.equal(await settled(page, "#caesar .quick"), "failed");
    for (const id of ["#sizes", "#samples", "#score"]) assert.equal(await settled(page, `${id} .quick`), "done");
    await check("#overview, #game, #sizes, #samples, #score, #caesar");
  },
};

/** Runs in the page. */
async function violationsIn(selector) {
  const { violations } = await window.axe.run(selector, { resultTypes: ["violations"], preload: false });
  return violations.map(({ id, nodes }) => `${id}, ${nodes.length} times, as in ${nodes[0].html}: ${nodes[0].failureSummary}`);
}

for (const [file, tour] of Object.entries(tours)) {
  for (const [look, options] of [
    ["light, on a desktop", {}],
    ["dark, on a phone", { dark: true, viewport: phone }],
  ]) {
    test(`${file}, ${look}`, { skip }, () => {
      const use = async (page) => {
        assert.equal(await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches), options.dark ?? false);
        await addScript(page, axeSource);
        const found = [];
        await tour(page, async (selector) => found.push(...(await page.evaluate(violationsIn, selector))));
        assert.deepEqual(found, []);
      };
      return site.visit(file, use, options);
    });
  }
}

test("a download in progress", { skip }, () => {
  site.intercept = (name, response) =>
    name.startsWith("assets/core-") && new Promise(() => response.write(Buffer.alloc(100_000)));
  return site.visit("encrypt.html", async (page) => {
    await page.locator("#loading progress").waitFor();
    await addScript(page, axeSource);
    assert.deepEqual(await page.evaluate(violationsIn, "html"), []);
  });
});
