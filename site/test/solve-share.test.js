// Setting puzzles on the Solve page, and handing them out as links and worksheets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PDFDocument } from "@cantoo/pdf-lib";
import { asNotepad, browserName, dropFile, settled, site } from "./harness.js";
import { board, cat, done, encipher, link, load, press, short, solveNatively, typeAnswer } from "./solve-page.js";

async function make(page, text) {
  if (text) await page.fill("#maker-text", text);
  await page.click("#make");
  assert.equal(await settled(page, "#maker-task"), "done");
  await done(page);
}

/** Opens a worksheet with the button, and returns its first puzzle's symbols and given letters, and its other text. */
async function worksheet(page, button = "#worksheet-open") {
  await page.click(button);
  await page.locator("#worksheet[open]").waitFor();
  const text = async (selector, within = page) => (await within.locator(selector).allInnerTexts()).join("");
  const first = page.locator("#worksheet .board").first();
  const sheet = {
    symbols: await text(".symbol", first),
    given: await text(".cell:not(.literal) .letter", first),
    answers: await text("#worksheet .answers"),
    warnings: await text("#worksheet-warnings"),
  };
  await page.click("#worksheet-close");
  return sheet;
}

async function openSharedLink(page) {
  await page.click("#share");
  const url = await page.inputValue("#link");
  await page.goto("about:blank");
  await page.goto(url);
  await done(page);
  return url;
}

test("a link carries the puzzle and its options, and markup stays text", () =>
  site.visit("solve.html", async (page) => {
    const plain = `<img src=x onerror="alert(1)"> & <b>the rest of this message is plain & simple</b> #100%`;
    const puzzle = `${encipher(plain)}\n${plain.slice(0, 30)}`;
    await dropFile(page, "#puzzle-zone", "puzzle.txt", asNotepad(puzzle));
    await page.waitForFunction((text) => document.querySelector("#puzzle").value === text, puzzle);
    await page.click("#options-toggle");
    await page.selectOption("#language", "en");
    await page.fill("[name=hints]", `${puzzle[1]}=i`);
    await page.press("[name=hints]", "Tab");
    await done(page); // or the board could move the button in mid-click
    await openSharedLink(page);
    assert.equal(await page.inputValue("#puzzle"), puzzle);
    assert.match(await board(page), /^<i__ /);
    await press(page, "#solve");
    assert.ok((await page.textContent("#plaintext")).startsWith("<i"));
    assert.equal(await page.locator("main img, #answer b").count(), 0);
    await page.fill("#maker-text", `${plain}\n<1>`);
    const sheet = await worksheet(page, "#make-worksheet");
    assert.ok(sheet.answers.includes(plain) && sheet.warnings.includes("<1>"));
    assert.equal(await page.locator("main img").count(), 0);
    assert.ok(!site.requests.some((request) => request.includes("puzzle")));
  }));

test("a worksheet has its answers on a page of their own", (t) =>
  site.visit("solve.html", async (page) => {
    await page.fill("#maker-text", "Look behind you.\n\nMind the gap.");
    await page.selectOption("#maker-alphabet", "k2");
    await page.fill("#maker-keyword", "lantern");
    await page.click("#make-worksheet");
    await page.fill("#worksheet-given", "0");
    const key = new Map(
      (await page.locator("#worksheet .answers .mono").first().textContent()).split(" ").map((pair) => pair.split("=")),
    );
    const first = page.locator("#worksheet .board").first();
    assert.equal((await first.locator(".symbol").allTextContents()).map((symbol) => key.get(symbol)).join(""), "lookbehindyou");
    assert.equal((await first.locator(".letter").allTextContents()).join(""), ".");
    assert.match(await page.innerText("#worksheet .answers"), /Mind the gap\.[^]*K2, keyword LANTERN/i);
    await t.test("in print", { skip: browserName === "webkit" && "WebKitGTK's driver cannot print" }, async () => {
      assert.equal((await PDFDocument.load(await page.driver.printPage())).getPageCount(), 2);
    });

    await page.keyboard.press("Escape");
    await page.fill("#maker-text", cat);
    await make(page);
    assert.match(await press(page, "#solve"), /K2, keyword/);
    assert.equal(await page.textContent("#plaintext"), cat);
  }));

test("a made puzzle keeps its true answer, in a worksheet, after a reload and in its link", () =>
  site.visit("solve.html", async (page) => {
    const hope = "Hope is the thing with feathers.";
    await make(page, hope);
    const sheet = await worksheet(page);
    assert.match(sheet.answers, /^Answers\s+Puzzle 1\s+Hope is the thing with feathers\./);
    assert.equal(sheet.given, "hhhhh");
    await page.reload();
    await done(page);
    assert.deepEqual(await worksheet(page), sheet);
    assert.deepEqual(await worksheet(page, "#make-worksheet"), sheet, "both buttons make the same puzzle");
    await page.click("#make-again");
    assert.notEqual((await worksheet(page, "#make-worksheet")).symbols, sheet.symbols);

    await make(page, "Every cloud has a silver lining.");
    const url = await openSharedLink(page);
    assert.doesNotMatch(decodeURIComponent(url) + (await page.innerText("main")), /cloud|silver/i);
    assert.match(await typeAnswer(page, "every cloud was a silver lining"), /^Not quite yet/);
    assert.match(await press(page, "#hint"), /^\w is h, not w\. You have solved it/);
    await page.locator("#board button").nth(10).click();
    await page.keyboard.type("w");
    assert.match(await press(page, "#solve"), /^Not the true answer/);
    assert.equal(await page.locator("#board .wrong .letter").first().textContent(), "w");

    await page.goto(url.replace("puzzle=", "puzzle=X"));
    await page.locator("#solve-task").getByText("belongs to another puzzle").waitFor();
  }));

test("each line is the same puzzle on the worksheet and above, and a line without letters is named", () =>
  site.visit("solve.html", async (page) => {
    await make(page, "Look behind you.\n\n1914 - 1918\nMind the gap.");
    const sheet = await worksheet(page, "#make-worksheet");
    assert.equal(sheet.symbols, (await page.inputValue("#puzzle")).toUpperCase().replace(/\W/g, ""));
    assert.match(sheet.warnings, /^Line 3 \(“1914 - 1918”\) was left out: .*no letters/);
    assert.match(sheet.answers, /Puzzle 1\s+Look behind you[^]*Puzzle 2\s+Mind the gap/);
    await page.click("[aria-label='Open puzzle 2']");
    assert.match(await typeAnswer(page, "mind the gap"), /^You have solved it/);

    await page.uncheck("#maker-lines");
    await make(page);
    assert.equal(await board(page), "____ ______ ___. 1914 - 1918 ____ ___ ___.");
  }));

test("options that came with a puzzle go with it, and the user's own stay", () =>
  site.visit("solve.html", async (page) => {
    await make(page, "Mind the gap.");
    await page.click("#options-toggle");
    await page.fill("[name=top]", "2");
    await page.reload();
    await page.fill(
      "#puzzle",
      encipher("Mi abuela decia que la paciencia es una llave que abre casi todas las puertas del mundo."),
    );
    assert.match(await press(page, "#solve"), /^Solved\s+Spanish/);
    assert.equal(await page.innerText("#options-count"), "1 set");
  }));

test("a worksheet claims no more than the solver knows", () =>
  site.visit(link(encipher("Hope is the thing with feathers."), { language: "en" }), async (page) => {
    const guess = await worksheet(page);
    const { key, unsure, verdict } = solveNatively(await page.inputValue("#puzzle"), "--lang", "en")[0];
    assert.match(guess.answers, /solver's guess, and may be wrong/);
    for (const symbol of verdict === "solved" ? unsure : Object.keys(key)) {
      assert.ok(guess.answers.includes(`${symbol}=${key[symbol]}?`) && !guess.given.includes(key[symbol]), symbol);
    }

    await load(page, "KQZPW XMVBT RJHGD LNCYF SAOEU IWQKX ZBMPV TJRDH GCLFN YOSUA EIKWZ QXPBV MTHJD RGNLF CYAUS", {
      language: "en",
    });
    assert.match(await press(page, "#solve"), /^Not solved/);
    const unsolved = await worksheet(page);
    assert.deepEqual([unsolved.answers, unsolved.given], ["", ""]);
    assert.match(unsolved.warnings, /did not solve/);
  }));

test("a link of the first release opens, and sharing says that cribs can be read", () =>
  site.visit(
    "solve.html#puzzle=ES+XLDGT+RBNTP+RJTBZ+BV+HCXJ%21&language=en&hints=R%3Db&cribs=bread&noSelf=on&v=1",
    async (page) => {
      await done(page);
      assert.equal(await page.inputValue("#puzzle"), short);
      assert.equal(await board(page), "__ _____ b____ b____ __ ____!");
      await page.click("#share");
      assert.equal(await page.inputValue("#link"), await page.url());
      assert.match(
        await page.innerText("#link-note"),
        /Anyone can read the words in the answer \(bread\) and the known letters \(R=b\)/,
      );
    },
  ));
