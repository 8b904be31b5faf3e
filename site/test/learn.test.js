// The Learn page's live demonstrations.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isOnScreen, phone, seedRandom, settled, site, stopClock } from "./harness.js";

const markup = '<img src=x onerror="alert(1)">';

/** Opens the page, and gives use the means to drive one demonstration. The core draws the same keys and coins on every run. */
function visit(id, use, options) {
  site.workerPrelude = `(${seedRandom})(1);`;
  return site.visit(
    "learn.html",
    async (page) => {
      const demo = page.locator(`#${id}`);
      await use({
        page,
        demo,
        text: (selector) => demo.locator(selector).textContent(),
        texts: (selector) => demo.locator(selector).allTextContents(),
        press: (name) => demo.getByRole("button", { name }).press("Enter"),
        pick: (name) => demo.getByRole("radio", { name, exact: true }).check(),
        slider: (name) => demo.getByRole("slider", { name }),
        type: (name, text) => demo.getByRole("textbox", { name }).fill(text),
        quick: () => settled(page, `#${id} .quick`),
        task: (which = ".task") => settled(page, `#${id} ${which}`),
      });
    },
    options,
  );
}

const number = (text) => Number(text.replace("−", "-"));

test("Caesar shifts by the key, and one of Eve's 26 readings is the message", () =>
  visit("caesar", async ({ demo, text, texts, slider, type, quick }) => {
    await type("message", "Zebra, café!");
    await slider("Key").press("ArrowRight");
    await quick();
    assert.equal(await text("output"), "Difve, gejé!");
    const caution = demo.getByText("slides only a to z");
    assert.equal(await caution.isVisible(), true);
    const readings = await texts(".readings li");
    assert.deepEqual([readings.length, readings.indexOf("Zebra, café!")], [26, 4]);

    await type("message", markup);
    await slider("Key").press("End");
    await quick();
    assert.equal(await text("output"), markup);
    assert.equal(await demo.locator("img").count(), 0);

    await type("message", "only letters, and stops.");
    await quick();
    assert.equal(await caution.isVisible(), false);

    await type("message", "a".repeat(1001));
    assert.equal(await quick(), "failed");
    assert.match(await text(".quick"), /at most 1000/);
    assert.equal(await text("output"), "");
  }));

test("a ciphertext shifts the odds, unless the cipher is a one-time pad", () =>
  visit("odds", async ({ demo, text, texts, pick, press, quick }) => {
    for (const [cipher, word, odds] of [
      ["Caesar", "ingot", "80% 0% 0% 20%"],
      ["Caesar", "pearl", "0% 100% 0% 0%"],
      ["Shuffled", "chain", "50% 37.5% 0% 12.5%"],
      ["Shuffled", "skull", "0% 0% 100% 0%"],
      ["One-time pad", "skull", "40% 30% 20% 10%"],
    ]) {
      await pick(cipher);
      await pick(word);
      await quick();
      const shown = await texts(".after b");
      assert.equal(shown.join(" "), odds, `${cipher}, ${word}`);
      assert.equal(await demo.locator(".after path").count(), shown.filter((p) => p !== "0%").length);
    }
    const first = await text("output");
    await press("Draw a new key");
    await quick();
    assert.notEqual(await text("output"), first);
    assert.match(await text(".commentary"), /learnt nothing/);
  }));

test("Bob reads θ and Eve does not, but she reads the whole change", () =>
  visit("overview", async ({ demo, text, pick, press, slider, type, task }) => {
    const dials = (who) => demo.locator(`.${who} .dials line`).evaluateAll((lines) => lines.map((line) => line.style.rotate));
    await type("message", markup);
    await press("Encrypt");
    assert.equal(await task(), "done");
    assert.deepEqual([await text(".alice .recital"), await text(".bob .recital")], [markup, markup]);
    assert.doesNotMatch(await text(".eve .recital"), /onerror/);
    assert.deepEqual(await dials("bob"), await dials("alice"));
    assert.notDeepEqual(await dials("eve"), await dials("alice"));
    assert.match(await text(".payload"), /2,000 numbers/);
    assert.equal(await demo.locator("img").count(), 0);

    await pick("The whole change");
    assert.equal(await text(".eve .recital"), markup);
    assert.match(await text(".payload"), /445,952 numbers/);

    await setTimeout(1500);
    assert.equal(await demo.getByRole("radio", { name: "Eve" }).isChecked(), true, "with reduced motion nothing plays unasked");
    await slider("Step").press("Home");
    assert.equal(await text(".alice .recital"), await text(".bob .recital"));
    assert.notEqual(await text(".alice .recital"), markup);

    await type("message", "a".repeat(65));
    await press("Encrypt");
    assert.equal(await task(), "failed");
    assert.match(await text(".task"), /65 bytes.*at most 64/);
    assert.equal(await text(".bob .recital"), "…", "the last message's journey is gone");
    assert.match(await text(".commentary"), /^Encrypt a message/);

    await type("message", "at noon");
    await press("Play");
    assert.equal(await task(), "done");
    assert.equal(await text(".bob .recital"), "at noon", "Play follows the message in the box");
  }));

test("the overview plays when it comes into view, and can be paused", () =>
  visit(
    "overview",
    async ({ page, demo, text, press }) => {
      // Time passes only when the test says, so no scene can go by unseen.
      const runFor = await stopClock(page);
      async function playUntil(scene) {
        for (let ms = 0; !(await scene.isVisible()); ms += 500) {
          assert.ok(ms < 20_000, `${scene} never came`);
          await runFor(500);
        }
      }
      await demo.scrollIntoView();
      await demo.getByRole("button", { name: "Pause" }).waitFor();
      await playUntil(demo.locator("label:has(:checked)", { hasText: "Tune" }));
      await press("Pause");
      const paused = await text(".journey");
      await runFor(20_000);
      assert.equal(await text(".journey"), paused);
      await press("Play");
      await playUntil(demo.locator("[data-payload=sent]"));
      assert.equal(await text(".alice .recital"), "Meet me at the old mill at noon.");
      assert.notEqual(await text(".bob .recital"), await text(".alice .recital"));
    },
    { motion: true },
  ));

test("the toy's point is Pθ, descent finds the message, and Eve sees only a cloud", () =>
  visit("toy", async ({ demo, text, texts, press, slider, quick }) => {
    const matrix = async (kind) => (await texts(`.matrix.is-${kind} .mono span`)).map(number);
    async function checkedTheta() {
      const [p, theta, weights] = [await matrix("key"), await matrix("cipher"), await matrix("plain")];
      assert.equal(weights.length, 3);
      weights.forEach((w, i) => assert.ok(Math.abs(p[i] * theta[0] + p[3 + i] * theta[1] - w) < 0.02, `${p} × ${theta} is not ${weights}`));
      return theta;
    }
    await quick();
    await slider("θ₁").press("ArrowRight");
    assert.deepEqual(await checkedTheta(), [0.81, -0.6]);

    const [across, down] = await demo.locator(".pad").drag(1 / 4, 1 / 4);
    const [first, second] = await checkedTheta();
    assert.ok(Math.hypot(first - (4 * across - 2), second - (2 - 4 * down)) < 0.01, `θ is ${first}, ${second}, and not near −1, 1`);

    const plane = () => demo.locator(".plane").getAttribute("points");
    for (const turn of [() => slider("Turn").press("PageUp"), () => demo.locator(".room svg").drag(3 / 4, 1 / 2)]) {
      const earlier = await plane();
      await turn();
      assert.notEqual(await plane(), earlier);
    }

    const ends = [];
    for (let i = 0; i < 2; i++) {
      await press("Draw a new key");
      await quick();
      await press("Descend");
      assert.match(await text(".commentary"), /On the rod after \d+ steps/);
      ends.push([await matrix("key"), await checkedTheta()]);
    }
    assert.notDeepEqual(ends[0], ends[1]);

    await press("Hide P");
    assert.deepEqual(new Set(await texts(".matrix:not(.is-cipher) .mono span")), new Set(["?"]));
    assert.equal(await demo.locator(".plane, .rod, .contour, .on-rod").count(), 0);
    const cloud = async (theta) => {
      await slider("θ₁").fill(theta);
      await slider("θ₂").fill(theta);
      const xs = await demo.locator(".guessed").evaluateAll((dots) => dots.map((dot) => dot.cx.baseVal.value));
      return Math.max(...xs) - Math.min(...xs);
    };
    assert.ok(Math.abs((await cloud("1.5")) / (await cloud("0.5")) - 3) < 0.01, "the cloud grows with θ");
  }));

test("the toy's training fails on a line that misses the rod, and succeeds in a plane and in the whole room", () =>
  visit("toy", async ({ demo, text, texts, press, pick, quick }) => {
    const entries = async (kind) => (await texts(`.matrix.is-${kind} .mono span`)).map(number);
    await quick();
    await pick("1: line");
    await press("Descend");
    for (let key = 0; /lucky key/.test(await text(".commentary")); key++) {
      assert.ok(key < 5, "most lines miss");
      await press("Draw a new key");
      await quick();
      await press("Descend");
    }
    for (const [d, name, shape, outcome] of [
      [1, "line", "line", /^Training fails.*never comes nearer to the rod than/],
      [2, "plane", "plane", /^On the rod after/],
      [3, "whole room", "wall", /^On the rod after/],
    ]) {
      await pick(`${d}: ${name}`);
      await press("Descend");
      assert.match(await text(".commentary"), outcome);
      assert.equal(await demo.locator(`.subspace.${shape}`).count(), await demo.locator(".subspace").count());
      assert.equal(await demo.getByRole("slider", { name: "θ" }).count(), d);
      const [p, theta, weights] = [await entries("key"), await entries("cipher"), await entries("plain")];
      assert.deepEqual([p.length, theta.length], [3 * d, d]);
      weights.forEach((w, i) => assert.ok(Math.abs(theta.reduce((sum, t, j) => sum + t * p[3 * j + i], 0) - w) < 0.03, `${p} × ${theta} is not ${weights}`));
    }
  }));

test("a live trial is ringed on one chart until the next, and can be cancelled", () =>
  visit("memorise", async ({ demo, text, press, pick, type, task }) => {
    // The page itself presses Cancel at the first step, so that the trial cannot end first.
    await demo.locator(".task-busy").evaluate((busy) => {
      const observer = new MutationObserver(() => {
        if (!busy.textContent.includes("step")) return;
        observer.disconnect();
        busy.querySelector("button").click();
      });
      observer.observe(busy, { childList: true, subtree: true });
    });
    await press("Run a live trial");
    assert.equal(await task(), "cancelled");
    assert.equal(await demo.locator(".yours").count(), 0);

    await type("message", "at noon");
    await demo.getByRole("combobox", { name: "d", exact: true }).selectOption("10,000");
    await press("Run a live trial");
    assert.equal(await task(), "done");
    assert.match(await text(".task-outcome"), /Memorised in [1-4]0 steps/);
    const rings = async () => {
      await demo.locator(".ours .drawing .marker").first().waitFor();
      return demo.locator(".yours").count();
    };
    assert.equal(await rings(), 1);
    await pick("Length");
    assert.equal(await rings(), 0);

    await demo.getByRole("combobox", { name: "Model" }).selectOption("untrained");
    await press("Run a live trial");
    assert.equal(await task(), "done");
    assert.match(await text(".task-outcome"), /7 bytes at d = 10,000.*under “Model”/);
    assert.match(await text(".ours .legend"), /untrained/);
    assert.equal(await rings(), 1);

    await type("message", "");
    await press("Run a live trial");
    assert.equal(await task(), "failed");
    assert.equal(await rings(), 0);
  }));

test("Eve beats Caesar five times in a row, and a wrong guess ends the streak", () =>
  visit("game", async ({ demo, text, press, type, task, quick }) => {
    for (let round = 0; round < 6; round++) {
      await press("Ask for A");
      await task(".asking");
      const known = await text(".notebook .is-cipher");
      await press("Challenge me");
      await task(".challenging");
      const isA = (await text(".challenge-box")) === known;
      await press(isA === round < 5 ? "It was A" : "It was B");
      await quick();
      if (round === 4) {
        assert.match(await text(".outcome"), /^Right.*5 in a row! You have beaten/);
        assert.match(await text(".tally"), /5 right of 5.* 3%/);
      }
      assert.equal(await demo.locator(".streak .won").count(), (round + 1) % 6);
    }
    assert.match(await text(".outcome"), /^Wrong/);

    await type("Message A", markup);
    await press("Ask for A");
    await task(".asking");
    assert.equal(await text(".notebook .is-plain"), markup);
    await press("Challenge me");
    assert.equal(await task(".challenging"), "failed");
    assert.match(await text(".challenging"), /30 and 6 bytes.*equal lengths/);
  }));

test("the length of θ parts two messages under original, and is one and the same under sealed", () =>
  visit("game", async ({ demo, text, press, pick, task }) => {
    async function notebook() {
      const description = await demo.locator(".notebook svg").getAttribute("aria-label");
      return [...description.matchAll(/(?:A|B|challenge): (.*?)\.(?: |$)/g)].map(([, list]) => list.split(", ").map(number));
    }
    const run = async (name) => {
      await press(name);
      assert.equal(await task(name.startsWith("Ask") ? ".asking" : ".challenging"), "done");
    };
    // The two messages' lengths are near 2.45 and 2.8, each give or take 0.06.
    await pick("original");
    for (const name of ["Ask for A", "Ask for B", "Challenge me"]) await run(name);
    const [[a], [b], [challenged]] = await notebook();
    assert.ok(a < b, `${a} and ${b}`);
    assert.match(await text(".challenge-box"), /Your notebook marks where it falls/);
    const guess = challenged < (a + b) / 2 ? "A" : "B";
    await press(`It was ${guess}`);
    const outcome = await text(".outcome");
    assert.equal(outcome.startsWith("Right"), outcome.includes(`It was ${guess}`));
    assert.ok((await notebook())[outcome.includes("It was A") ? 0 : 1].includes(challenged), "the answer joins the notebook");

    for (const [variant, norm] of [["l2", 3.3], ["dist", 6.68]]) {
      await pick(variant);
      await demo.getByRole("combobox").selectOption("Length of θ");
      await run("Ask for A");
      const [[length]] = await notebook();
      assert.ok(Math.abs(length - norm) < 0.15, `${variant} gave ${length}`);
    }

    await pick("sealed");
    await run("Challenge me");
    assert.match(await text(".challenge-box"), /entries\. Ask for ciphertexts of A and B/, "an empty notebook marks nothing");
    await run("Ask for three of each");
    assert.ok(new Set((await notebook()).flat()).size > 1, "the ciphertexts differ");
    await demo.getByRole("combobox").selectOption("Length of θ");
    assert.deepEqual((await notebook()).flat(), Array(7).fill(26.533));
  }));

test("on a phone the game's work shows where it was asked for, waits its turn, and says why it stops", () => {
  // The core is held back, so that no work can end before the test lets it.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  site.intercept = (file) => file.includes("wasm") && released;
  return visit(
    "game",
    async ({ page, demo, text, press, pick, type, task }) => {
      const onScreen = (selector) => page.driver.wait(() => isOnScreen(demo.locator(selector)), 15_000, `${selector} is off screen`);
      await pick("sealed");
      await press("Ask for B");
      await type("Message B", "the ship will sail in the autumn");
      assert.match(await text(".asking"), /Stopped, because a message has changed/);

      await press("Ask for A");
      await press("Ask for B");
      assert.match(await text(".asking"), /encrypting A.*Next: Alice is encrypting B/);
      await onScreen(".asking .task-busy");
      await press("Challenge me");
      assert.match(await text(".challenging"), /Waiting for other work/);
      await onScreen(".challenging .task-busy");

      release();
      assert.deepEqual([await task(".asking"), await task(".challenging")], ["done", "done"]);
      assert.deepEqual([await demo.locator(".notebook .s0 .dot").count(), await demo.locator(".notebook .s1 .dot").count()], [1, 1]);
      await press("It was A");
      await onScreen(".outcome");
    },
    { viewport: phone },
  );
});

test("a figure whose download failed recovers when it is next used", () => {
  let down = true;
  site.intercept = (file, response) => down && /wasm|ngram/.test(file) && response.writeHead(503).end();
  return site.visit(
    "learn.html",
    async (page) => {
      const state = (id) => settled(page, `#${id} :is(.quick, .task)`);
      const control = (id, role, name) => page.locator(`#${id}`).getByRole(role, { name, exact: true });
      await page.locator("#overview").scrollIntoView();
      for (const id of ["caesar", "odds", "overview", "toy", "coin"]) assert.equal(await state(id), "failed", id);
      assert.match(await page.locator("#toy .quick").textContent(), /Could not load.*503/);

      down = false;
      await control("overview", "textbox", "Alice’s message").fill("at noon");
      for (const [id, use, result] of [
        ["caesar", () => control("caesar", "button", "Try again").click(), ".readings li"],
        ["odds", () => control("odds", "radio", "pearl").check(), ".after path"],
        ["toy", () => control("toy", "slider", "θ₁").press("ArrowRight"), ".plane"],
        ["coin", () => page.locator("#coin").getByRole("slider").press("ArrowRight"), ".tail"],
        ["overview", () => control("overview", "radio", "Bob").click(), ".bob mark"],
      ]) {
        await use();
        assert.equal(await state(id), "done", id);
        assert.ok((await page.locator(`#${id} ${result}`).count()) > 0, id);
      }

      down = true;
      await page.locator("#score .load-prompt button").click();
      assert.deepEqual([await state("samples"), await state("score")], ["failed", "failed"]);
      down = false;
      await control("score", "radio", "2").check();
      assert.equal(await state("score"), "done");
      assert.match(await page.locator("#score .commentary").textContent(), /^At order 2/);
    },
    { expectErrors: true },
  );
});

test("108 of 200 is luck, and 113 is a win", () =>
  visit("coin", async ({ demo, text, press, slider, quick }) => {
    await quick();
    assert.match(await text(".commentary"), /108 or more is 14\.4%.*too common/);
    await slider("Right").fill("112");
    assert.match(await text(".commentary"), /5\.2%.*too common/);
    await slider("Right").press("ArrowRight");
    assert.match(await text(".commentary"), /113 or more is 3\.8%.*rare enough/);

    await press("Let 40 coins play");
    await quick();
    const line = Number(await demo.locator(".rule line").getAttribute("x1"));
    const players = await demo.locator(".player").evaluateAll((dots) => dots.map((dot) => dot.cx.baseVal.value));
    assert.equal(players.length, 40);
    assert.match(await text(".coins-result"), new RegExp(`^${players.filter((x) => x > line).length} of the 40`));
  }));

test("the English model loads when asked, writes at seven orders, and scores a text", () =>
  visit("score", async ({ page, text, texts, press, pick, type, quick }) => {
    const fetched = () => site.requests.filter((url) => url.includes("ngram")).length;
    await settled(page, "#caesar .quick");
    assert.equal(fetched(), 0);
    await press("Load the English model");
    await quick();
    assert.equal(fetched(), 1);

    assert.match(await text(".commentary"), /order 3 the first text is [\d,]{5,} times/);
    await pick("1");
    assert.match(await text(".commentary"), /equally likely/);
    await type("Second text", "<b>Señor</b>");
    await quick();
    assert.equal((await texts(".s1 .surprise b")).join(""), "b·senor·b·");
    assert.match(await text(".s1 .unknown"), /^Scored as “b senor b”.*not these: < > ñ \/$/);
    assert.deepEqual(await texts(".s0 .unknown"), []);

    await type("Second text", "123");
    await quick();
    assert.match(await text(".s1 .error"), /^Second text: .*no letters/);
    assert.equal(await text(".commentary"), "");
    const each = (await texts(".s0 .surprise small")).map(number);
    assert.equal(each.length, "the fox ".length, "the other text keeps its score, with each letter's bits in print");
    assert.ok(Math.abs(each.reduce((a, b) => a + b) - parseFloat(await text(".s0 p b"))) < 0.5);

    await pick("3");
    await type("First text", "hello my name is anna");
    await type("Second text", "het oxf");
    await quick();
    assert.match(await text(".commentary"), /differ in length.*order 3 the first text looks more like English/);

    const written = Array(7).fill("");
    for (let i = 0; i < 12; i++) {
      await page.getByRole("button", { name: "Write some more" }).press("Enter");
      await settled(page, "#samples .quick");
      (await page.locator("#samples dd").allTextContents()).forEach((sample, order) => (written[order] += ` ${sample}`));
    }
    const common = written.map((sample) => sample.match(/\b(the|and|of|to|that|was|with|for)\b/g)?.length ?? 0);
    assert.equal(written.length, 7);
    assert.ok(common[6] > common[0] + 3, `common words by order: ${common}`);
  }));
