// The Solve page on the garbled text of a PDF.
import assert from "node:assert/strict";
import { test } from "node:test";
import { downloadFrom, site } from "./harness.js";
import { chooseFile } from "./harness/steps.js";
import { done, press, saved, solveNatively } from "./solve-page.js";

const plain = `The harbour was built in 1874, when the railway first reached the coast. Before that time the fishing boats had been drawn up on the beach, and many of them were lost in the winter storms. It was the idea of a young engineer from London, who had come to the village for his health and found that he could not leave it.`;

/** Numbers characters by first use, from 1, so that some codes are those of tabs and line ends. */
const glyphs = [...new Set(plain)];
const garbled = Array.from(plain, (c) => String.fromCharCode(1 + glyphs.indexOf(c))).join("");

test("the example of garbled text is repaired", () =>
  site.visit("solve.html", async (page) => {
    await page.selectOption("#examples", { label: "Garbled text from a PDF" });
    assert.match(await done(page), /garbled text of a PDF/);
    assert.match(await press(page, "#solve"), /^Solved\s+English\s+character codes, offset -29/);
    assert.match(await page.textContent("#plaintext"), /^The committee met on 14 March 2023 and approved a budget of \$48,500 /);
    assert.equal(await page.isVisible("#board"), false);
  }));

test("a garbled file gives the command line's answer, whose guesses are marked and can be corrected", () =>
  site.visit("solve.html", async (page) => {
    await chooseFile(page, "puzzle-choose", "page.txt", garbled);
    await page.waitForFunction(() => document.querySelector("#puzzle").value.includes("␍"));
    assert.match(await press(page, "#solve"), /^Uncertain.*digits are guesses/s);
    assert.deepEqual(await saved(page), solveNatively(garbled));
    assert.match((await page.locator("#plaintext mark").allTextContents()).join(" "), /\d{4}/);

    let key = (await downloadFrom(page, "#save-key")).data.toString();
    await page.click("#correct-key");
    assert.equal(await page.inputValue("#font-key"), key);
    for (const digit of "1874") {
      const code = (1 + glyphs.indexOf(digit)).toString(16).toUpperCase().padStart(4, "0");
      key = key.replace(new RegExp(`U\\+${code} .*`), `U+${code} ${digit}`);
    }
    await chooseFile(page, "key-choose", "fonts.key", key);
    await page.waitForFunction(() => document.querySelector("#plaintext").textContent.includes("in 1874"));
    assert.doesNotMatch(await done(page), /digits are guesses/);
  }));
