// The Solve page in the modes Solver and Exact.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  chooseFile,
  downloadFrom,
  endsAWorker,
  isOnScreen,
  pageWidth,
  phone,
  root,
  scratchFile,
  settled,
  site,
} from "./harness.js";
import { board, cat, done, encipher, link, load, press, saved, short, solveNatively, typeAnswer } from "./solve-page.js";

async function pick(page, label) {
  await page.locator("#picker").getByText(label, { exact: true }).click();
  await done(page);
}

const models = () => site.requests.flatMap((url) => /\/(\w+)-\w+\.ngram/.exec(url)?.[1] ?? []);

test("the example opens unsolved, and only a solve fetches its language", () =>
  site.visit("solve.html", async (page) => {
    await done(page);
    assert.equal(await board(page), cat.replace(/\w/g, "_"));
    assert.deepEqual(models(), []);
    await page.press("#puzzle", "Control+Enter");
    assert.match(await done(page), /^Solved\s+English/);
    assert.equal(await board(page), cat.toLowerCase());
    assert.equal(await page.textContent("#plaintext"), cat);
    assert.deepEqual(models(), ["en"]);
    await page.locator("#letter-bars b").first().getByText("e").waitFor();
  }));

test("the answers are the command line's, under every option", () =>
  site.visit("solve.html", async (page) => {
    const numbered = cat
      .replace(/\W/g, "")
      .split("")
      .map((c, i) => String(c.charCodeAt(0) - 60 + (c === "E" ? 40 * (i % 2) : 0)).padStart(2, "0"))
      .join(" ");
    const cases = [
      [short, { top: "8", noSelf: "on", language: "en" }, ["--top", "8", "--no-self", "--lang", "en"]],
      [short, { hints: "R=b, XLDGT=uncle", cribs: "bread" }, ["--hint", "R=b", "--hint", "XLDGT=uncle", "--crib", "bread"]],
      [encipher(cat, "--groups"), {}, []],
      [encipher(cat, "--alphabet", "k3"), { alphabet: "k3" }, ["--alphabet", "k3"]],
      [encipher("Am Ende der Straße steht ein Haus, in dem noch nie jemand das Licht ausgemacht hat.", "--lang", "de"), {}, []],
      [numbered, { homophonic: "on", language: "en" }, ["--homophonic", "--lang", "en"]],
    ];
    for (const [puzzle, options, flags] of cases) {
      await load(page, puzzle, { ...options, timeout: "" });
      await press(page, "#solve");
      assert.deepEqual(await saved(page), solveNatively(puzzle, "--top", "5", ...flags), puzzle);
    }

    const lines = [encipher(cat), "", "Gur pbssrr vf va gur oyhr gva."].join("\n");
    await load(page, lines, { lines: "on" });
    assert.match(await press(page, "#solve"), /Solved 2 of 2/);
    assert.deepEqual(await saved(page), solveNatively(lines, "--top", "5", "--lines"));

    await load(page, "Tnyyvn rfg bzavf qvivfn va cnegrf gerf");
    await chooseFile(page, "model-choose", "mine.ngram", fs.readFileSync(path.join(root, "shared/models/la/la.ngram")));
    await page.locator("#options-count").waitFor();
    await press(page, "#solve");
    assert.equal(await page.textContent("#plaintext"), "Gallia est omnis divisa in partes tres");
    assert.ok(!models().includes("la"));
  }));

test("on a phone, a pinned letter is kept and the rest solved again", () =>
  site.visit(
    link(short, { language: "en" }),
    async (page) => {
      await press(page, "#solve");
      assert.ok((await page.locator("#board .unsure").count()) > 0);
      await page.locator("#board [data-symbol=T]").first().tap();
      await pick(page, "Pin e");
      await page.locator("#board [data-symbol=N]").tap();
      await pick(page, "k");
      assert.deepEqual(await page.locator("#board .pinned .letter").allTextContents(), ["e", "k", "e", "e"]);
      assert.deepEqual(await saved(page), solveNatively(short, "--top", "5", "--lang", "en", "--hint", "T=e,N=k"));
      assert.equal(await pageWidth(page), phone.width);
    },
    { viewport: phone },
  ));

test("a pin holds on a symbol that only the solver's reading has", () =>
  site.visit("solve.html", async (page) => {
    const signs = "=,;:!?#$%&*+<>@^~|/(){}[].";
    const puzzle = cat.replace(/[^A-Z ]/g, "").replace(/\w/g, (c) => signs[((c.charCodeAt(0) - 65) * 7) % 26]);
    await load(page, puzzle, { language: "en" });
    assert.equal(await page.locator("#board [data-symbol='[']").count(), 0, "the quick reading must lack it");
    await press(page, "#solve");
    await page.locator("#board [data-symbol='[']").first().click();
    await pick(page, "z");
    await page.click("#options-toggle");
    await page.fill("[name=top]", "1");
    await page.press("[name=top]", "Tab");
    await done(page);
    assert.equal((await saved(page))[0].key["["], "z");
  }));

test("the exact search draws its path and bounds, and agrees with the command line", () =>
  site.visit("solve.html", async (page) => {
    const puzzle = encipher("the cat sat in the window");
    await load(page, puzzle, { language: "en" });
    await press(page, "[value=exact]");
    await page.selectOption("#order", "2");
    assert.match(await done(page), /^Proved best/);

    const program = scratchFile("puzzle.lp");
    const [native] = solveNatively(puzzle, "--lang", "en", "--exact", "--order", "2", "--write-lp", program);
    const [ours] = await saved(page);
    assert.deepEqual([ours.plaintext, ours.key, ours.optimal], [native.plaintext, native.key, true]);
    assert.ok(Math.abs(ours.score - native.score) < 1e-6);
    assert.equal(await page.getAttribute("#network svg", "aria-label"), `A path through the letters ${native.plaintext}`);
    const bits = native.score.toFixed(1).replace("-", "−");
    assert.equal(await page.getAttribute("#bounds svg", "aria-label"), `best key ${bits}, bound ${bits} bits`);
    assert.ok((await downloadFrom(page, "#save-program")).data.equals(fs.readFileSync(program)));

    await load(page, encipher("the cat sat in the window", "--groups"), { language: "en" });
    assert.match(await press(page, "[value=exact]"), /^Proved best/);
    assert.match(await page.getAttribute("#network svg", "aria-label"), /^A path through the letters [a-z]{20}$/);
  }));

test("a long proof can be cancelled, or given a time limit", () =>
  site.visit("solve.html", async (page) => {
    const hard = encipher(cat, "--groups");
    await load(page, hard, { language: "en", timeout: "" });
    await page.locator("#order").evaluate((order) => (order.value = "5"));
    await page.click("[value=exact]");
    await page.locator("#solve-task").getByText("Proving").waitFor();
    await chooseFile(page, "puzzle-choose", "big.txt", "x".repeat(200_001));
    assert.equal(await settled(page, "#file-task"), "failed");
    await page.click("#worksheet-open");
    await page.click("#share");
    await page.locator("#export-task").getByText("Waiting for other work").waitFor();
    assert.equal(await page.getAttribute("#solve-task", "data-state"), "running", "other actions leave it running");
    await page.click("#export-task .task-busy button");
    await endsAWorker(page, () => page.click("#solve-task .task-busy button"));
    assert.equal(await settled(page, "#solve-task"), "cancelled");

    await load(page, hard, { language: "en", timeout: "0.5" });
    assert.match(await press(page, "[value=exact]"), /stopped early.*time limit is under Options/);
  }));

test("bad input gets an error that names the cause", () =>
  site.visit("solve.html", async (page) => {
    const shows = (text) => page.locator(".task .error").filter({ hasText: text }).waitFor();
    await chooseFile(page, "puzzle-choose", "big.txt", "x".repeat(200_001));
    await shows("limit of 200 KB");
    await chooseFile(page, "puzzle-choose", "photo.png", Buffer.from([1, 2, 3, 0]));
    await shows(/binary|not text/);
    await page.goto(site.base + link(short, { hints: "E=a, S=a" }));
    await shows("contradict");
    await page.goto(site.base + link(short, { top: "1000" }));
    await shows("Answers to list");
    await load(page, "");
    await page.click("#solve");
    await shows("empty");
  }));

test("a picked runner-up outlasts Solve, pins and a reload, and leads what is saved", () =>
  site.visit(link(short, { language: "en" }), async (page) => {
    await press(page, "#solve");
    const [best] = await saved(page);
    await page.locator("#alternatives input").last().check();
    const picked = best.alternatives.at(-1);
    const [result] = await saved(page);
    assert.deepEqual([result.plaintext, result.key, result.verdict], [picked.plaintext, picked.key, "uncertain"]);
    assert.equal(result.alternatives[0].plaintext, best.plaintext);
    assert.equal(result.alternatives.length, best.alternatives.length);

    for (const again of [() => page.click("#solve"), () => page.reload()]) {
      await again();
      assert.match(await done(page), /Your pick/);
      assert.equal(await page.textContent("#plaintext"), picked.plaintext);
    }
    // No likely answer has a q here, so the solver would not list the pick with this pin.
    await page.locator("#board [data-symbol=E]").click();
    await page.keyboard.type("q");
    await done(page);
    assert.equal(await page.textContent("#plaintext"), `Q${picked.plaintext.slice(1)}`);
    await press(page, "#undo");
    assert.equal(await page.textContent("#plaintext"), picked.plaintext);

    await press(page, "[value=hand]");
    await page.click("#worksheet-open");
    assert.ok((await page.innerText("#worksheet .answers")).includes(picked.plaintext));
  }));

test("a word typed in Solver pins each of its symbols", () =>
  site.visit(link(short, { language: "en" }), async (page) => {
    await press(page, "#solve");
    await page.locator("#board [data-symbol=R]").first().click();
    await page.keyboard.type("bakes ");
    await done(page);
    assert.match(await board(page), /^my uncle bakes bread at /);
    assert.equal(await page.evaluate(() => history.state.workspace.pins.states.at(-1).join(" ")), "R,b B,a N,k T,e P,s");
  }));

test("A1Z26 is named, and every language that could not be fetched, until it can be", () =>
  site.visit(
    "solve.html",
    async (page) => {
      const words = "the coffee is in the blue tin".split(" ");
      await load(page, words.map((word) => [...word].map((c) => c.charCodeAt(0) - 96).join(" ")).join(" / "));
      assert.match(await press(page, "#solve"), /each number is its letter's place/);

      site.intercept = (name, response) => void (name.endsWith(".ngram.gz") && response.writeHead(503).end());
      await load(page, encipher("Mi abuela decia que la paciencia es una llave que abre casi todas las puertas del mundo."));
      assert.match(await press(page, "#solve"), /Spanish, German, French, Italian and Latin could not be downloaded/);
      site.intercept = undefined;
      assert.match(await press(page, "#solve"), /^Solved\s+Spanish(?![^]*downloaded)/);
    },
    { expectErrors: true },
  ));

test("on a phone the examples menu shows its label, and Solve shows its outcome", () =>
  site.visit("solve.html", async (page) => {
    for (const width of [320, 375, 390, 410, 430, 480, 600]) {
      await page.setViewportSize({ width, height: 600 });
      assert.ok((await page.locator("#examples").boundingBox()).width >= 170, `at ${width} px`);
    }
    await page.setViewportSize(phone);
    await page.click("#options-toggle");
    await press(page, "#solve");
    assert.ok(await isOnScreen(page.locator("#solve-task .tag.good")));
  }));

test("stretches that the key does not cover are marked, and By hand does not give them away", () =>
  site.visit("solve.html", async (page) => {
    const first =
      "The baker opened her shop before sunrise, and the smell of warm bread drew every child in the village to the window.";
    const second = "Nobody in the town could remember a colder winter than that one.";
    const noise = "Kqzpw xmvbt rjhgd lncyf saoeu iwqkx zbmpv tjrdh.";
    await load(page, `${encipher(first)}\n${encipher(second, "--alphabet", "caesar")}\n${noise}`, { language: "en" });
    assert.match(await press(page, "#solve"), /^Uncertain[^]*line 3/i);
    assert.equal(await page.textContent("#plaintext"), `${first}\n${second}\n${noise}`);
    assert.equal(await page.textContent("#plaintext mark"), noise);
    assert.equal((await page.locator("#board .unread .letter").allTextContents()).join(" "), noise);

    await press(page, "[value=hand]");
    assert.doesNotMatch((await board(page)).toLowerCase(), /nobody/);
    assert.match(await typeAnswer(page, first), /the part in red does not read under this key/);
  }));
