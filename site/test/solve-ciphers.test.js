// The Solve page on ciphers that are not simple substitutions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, settled, site } from "./harness.js";
import { done, encipher, load, press, saved, solveNatively } from "./solve-page.js";

const saying = "Just before the storm we brought the little boats into the harbour for the night";
const rows = (page) => page.locator("#evidence tr").evaluateAll((all) => all.map((row) => row.textContent));

test("it names the cipher, gives the command line's answer, and draws the evidence", () =>
  site.visit("solve.html", async (page) => {
    const solve = async (...flags) => {
      const text = encipher(saying, ...flags);
      await load(page, text);
      const status = await press(page, "#solve");
      assert.equal((await page.textContent("#plaintext")).toLowerCase(), saying.toLowerCase());
      assert.equal(await page.isVisible("#board"), false);
      const [{ coincidence, ...result }] = await saved(page);
      assert.deepEqual([result], solveNatively(text, "--top", "5"));
      return { status, coincidence };
    };
    const { status, coincidence } = await solve("--cipher", "vigenere", "--keyword", "lemon");
    assert.match(status, /^Solved\s+English\s+Vigenère, key LEMON/);
    assert.equal(await page.locator("#evidence .bar").count(), coincidence.length);
    assert.deepEqual(await page.locator("#evidence .bar.is-plain b").allTextContents(), ["5", "10", "15"]);

    await solve("--cipher", "columnar", "--keyword", "zebras");
    assert.deepEqual((await rows(page)).slice(0, 2), ["632415", "justbe"]);
    await solve("--cipher", "playfair", "--keyword", "monarchy");
    assert.deepEqual((await rows(page)).slice(0, 2), ["MONAR", "CHYBD"]);
    assert.match((await solve("--cipher", "morse")).status, /Morse code/);

    await page.getByText("By hand", { exact: true }).click();
    await done(page);
    await page.click("#hint");
    await settled(page, "#solve-task");
    assert.match(await page.innerText("#solve-task"), /by hand is for substitutions/i);
  }));

test("it offers every cipher that the command line has, and makes worksheets of them", () =>
  site.visit("solve.html", async (page) => {
    const names = /Ciphers:(.*?)\n\n/s.exec(cli(["puzzle", "--help"]).toString())[1].match(/[\w-]+/g);
    const offered = await page.locator("#maker-cipher option").evaluateAll((all) => all.map((option) => option.value));
    assert.deepEqual(offered.toSorted(), names.toSorted());

    await page.fill("#maker-text", saying);
    await page.selectOption("#maker-cipher", "vigenere");
    await page.fill("#maker-keyword", "lemon");
    await page.click("#make-worksheet");
    await page.locator("#worksheet .ciphertext").waitFor();
    assert.equal(
      await page.textContent("#worksheet .ciphertext"),
      encipher(saying, "--cipher", "vigenere", "--keyword", "lemon"),
    );
    assert.match(await page.innerText("#worksheet .answers"), /Just before the storm[^]*Vigenère, key LEMON/);
    await page.click("#worksheet-close");
    await page.click("#make");
    await settled(page, "#maker-task");
    await done(page);
    assert.match(await press(page, "#solve"), /Vigenère, key LEMON/);
  }));
