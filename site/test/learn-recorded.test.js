// The Learn page's recorded results: they show with no wasm, and agree with the docs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWidth, phone, root, site } from "./harness.js";

/** Opens the page while the host holds back the core. */
function withoutCore(use, options) {
  site.intercept = (file) => file.includes("wasm") && new Promise(() => {});
  return site.visit("learn.html", use, options);
}

/** The rows of the tables under a heading of a page of the docs. */
function docRows(file, heading) {
  const section = fs.readFileSync(path.join(root, "docs", file), "utf8").split(`# ${heading}\n`)[1].split("\n#")[0];
  return section.split("\n").filter((line) => line.startsWith("|")).map((line) => line.split("|").slice(1, -1).map((cell) => cell.trim()));
}

const rows = (locator) => locator.locator("tbody tr:has(td)").evaluateAll((trs) => trs.map((tr) => [...tr.children].map((cell) => cell.textContent)));
const pick = (demo, name) => demo.getByRole("radio", { name, exact: true }).check();

test("the page is all there before the core, and fits a phone", () =>
  withoutCore(
    async (page) => {
      assert.match(await page.locator("#caesar .quick").textContent(), /Waiting for the core/);
      assert.equal(await page.locator(".demo > div:empty").count(), 0);
      await page.locator("#norms .distribution").first().waitFor();
      const links = await page.locator("#contents a").evaluateAll((all) => all.map((a) => a.hash.slice(1)));
      assert.deepEqual(links, await page.locator("section[id]").evaluateAll((all) => all.map((section) => section.id)));
      await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
      assert.equal(await pageWidth(page), phone.width);
    },
    { viewport: phone, dark: true },
  ));

test("the security tables are those of the game's report", () =>
  withoutCore(async (page) => {
    const demo = page.locator("#tables");
    const report = docRows("results/game-report.txt", "Accuracy");
    const inOrder = ["original", "l2", "dist", "sealed", "caesar"].flatMap((variant) => report.filter((row) => row[0] === variant));
    assert.equal(inOrder.length, 20);
    for (const [input, from] of [["Six summary numbers", 2], ["All of θ", 7]]) {
      await pick(demo, input);
      const shown = (await rows(demo.locator(".ours .heat"))).map((row) => row.slice(1));
      const asShare = (cell) => cell.replace(/[\d.]+/, (percentage) => (percentage / 100).toFixed(3));
      assert.deepEqual(shown.map((row) => row.map(asShare)), inOrder.map((row) => row.slice(from, from + 5)));
      for (const cell of (await rows(demo.locator(".heat"))).flatMap((row) => row.slice(1))) {
        assert.equal(/[†‡]/.test(cell), parseFloat(cell) >= 56.5, `${cell} is marked if and only if it is a win`);
      }
    }
    const documented = docRows("selm.md", "The IND-CPA game").slice(2).map(([name, ...wins]) => [/\w+/.exec(name)[0].toLowerCase(), ...wins.slice(0, 3).map((n) => n || "–")]);
    assert.deepEqual((await rows(demo.locator(".wins"))).sort(), documented.sort());
  }));

test("on a phone each security table has its key just above it, with the classifiers' names", () =>
  withoutCore(
    async (page) => {
      for (const side of [".ours", ".paper"]) {
        const [key, table] = [page.locator(`#tables ${side} .key`), page.locator(`#tables ${side} .heat`)];
        assert.match(await key.textContent(), /† is a win.*KNN, nearest neighbours/);
        const gap = (await table.boundingBox()).y - (await key.boundingBox()).y;
        assert.ok(gap > 0 && gap < 200, `the key starts ${gap} px above its table`);
      }
    },
    { viewport: phone },
  ));

test("the GPT-2 table is that of the docs", () =>
  withoutCore(async (page) => {
    const [shown, documented] = [await rows(page.locator("#gpt2")), docRows("selm.md", "On GPT-2").slice(2)];
    const figure = (cell) => parseFloat(cell.replace("e-5", "")).toFixed(2);
    assert.equal(shown.length, 7);
    assert.deepEqual(shown.map((row) => row.slice(1, 3).map(figure)), documented.map((row) => row.slice(1).map(figure)));
  }));

test("the charts of memorising compare kinds, lengths and models", () =>
  withoutCore(async (page) => {
    const demo = page.locator("#memorise");
    for (const [by, ours, theirs] of [
      ["Kind of text", ["1k", "32 ± 3", "55 ± 5.1", "37 ± 5.9", "36 ± 3.7"], ["1k", "about 78", "about 940", "about 93", "about 137"]],
      ["Length", ["1k", "32.5 ± 8", "42.5 ± 8", "235 ± 63.5 (2 of 4 failed)"], ["1k", "about 80", "about 6,400", "–", "–"]],
      ["Model", ["1k", "32 ± 3", "161.7 ± 77.2 (4 of 10 failed)"], ["1k", "about 79", "–", "about 3,400"]],
    ]) {
      await pick(demo, by);
      assert.deepEqual([(await rows(demo.locator(".ours")))[0], (await rows(demo.locator(".paper")))[0]], [ours, theirs]);
      await demo.locator(".ours .drawing .marker").first().waitFor();
      assert.equal(await demo.locator(".ours .drawing .marker").count(), 5 * (ours.length - 1));
      assert.equal(await demo.locator(".ours .hollow").count(), ours.filter((cell) => cell.includes("failed")).length);
    }
  }));

test("a line parts the norms of original and l2, and not those of dist or sealed", () =>
  withoutCore(async (page) => {
    const demo = page.locator("#norms");
    const commentary = () => demo.locator(".commentary").textContent();
    const finding = () => demo.locator(".finding").textContent();
    assert.match(await commentary(), /sorts 88\.9%/);
    await demo.getByRole("slider").press("Home");
    assert.match(await commentary(), /sorts 50\.0%/);
    await pick(demo, "l2");
    assert.match(await finding(), /97\.9%.*a leak.*random bytes end above it, 3% longer than prose/);
    for (const [variant, measure, leaks] of [
      ["original", "Length", [false, true, true, true]],
      ["l2", "Length", [false, false, false, true]],
      ["l2", "Sum of magnitudes", [true, true, true, true]],
      ["dist", "Length", [false, false, false, false]],
      ["dist", "Sum of magnitudes", [false, false, false, false]],
    ]) {
      await pick(demo, variant);
      await pick(demo, measure);
      for (const [index, leak] of leaks.entries()) {
        await demo.getByRole("combobox").selectOption({ index });
        assert.match(await finding(), leak ? /: a leak/ : /no leak/, `${variant}, ${measure}, message ${index}`);
      }
    }
    await pick(demo, "sealed");
    assert.match(await commentary(), /exactly the same/);
    assert.match(await demo.locator(".paper").textContent(), /no such variant/);
  }));

test("the curves of error and equivocation are the recorded ones", () =>
  withoutCore(async (page) => {
    const recorded = (name) => JSON.parse(fs.readFileSync(path.join(root, "docs/results", `${name}.json`), "utf8"));
    const curve = async (demo, column) => (await rows(demo.locator(".ours"))).map((row) => [Number(row[0]), parseFloat(row[column])]);
    const rounded = (x) => Number(x.toFixed(1));

    const errors = page.locator("#errors");
    const trigram = recorded("accuracy").searches.find((s) => s.search === "3-gram").points;
    const searches = recorded("accuracy").searches.filter((s) => /^([123]-gram|default)$/.test(s.search));
    for (const [i, { points }] of searches.entries()) {
      assert.deepEqual(await curve(errors, i + 1), points.map((p) => [p.length, rounded(100 * p.error)]));
      assert.equal(await errors.locator(`.drawing .s${i} .marker`).count(), points.length);
    }
    const heights = await errors.locator(".drawing .s2 polyline").evaluate((line) => [...line.points].map((p) => p.y));
    assert.ok(heights.length === trigram.length && heights.at(-1) > heights[0] + 100, `the curve falls: ${heights}`);

    const doubt = page.locator("#equivocation");
    const bigram = recorded("equivocation").models.find((m) => m.order === 2);
    for (const about of ["message", "key"]) {
      await pick(doubt, `The ${about}`);
      assert.deepEqual(await curve(doubt, 2), bigram.points.map((p) => [Math.round(p.letters), rounded(p[about])]));
    }
    const ticks = await doubt.locator(".drawing text").evaluateAll((all) => Object.fromEntries(all.map((text) => [text.textContent, Number(text.getAttribute("x"))])));
    const end = await doubt.locator(".s1.predicted").evaluate((line) => [...line.points].at(-1).x);
    const letters = 64 * 2 ** ((end - ticks[64]) / (ticks[128] - ticks[64]));
    assert.ok("Letters in the ciphertext, without spaces" in ticks);
    assert.ok(Math.abs(letters - bigram.unicity) < 0.5, `the prediction ends at ${letters} letters`);
    assert.deepEqual((await rows(doubt.locator(".paper")))[4], ["order 2", "74", bigram.unicity.toFixed(0)]);
  }));
