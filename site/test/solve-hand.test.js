// The Solve page in the mode By hand, and what a reload keeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isOnScreen, phone, site } from "./harness.js";
import { board, cat, done, encipher, link, load, press, typeAnswer } from "./solve-page.js";

test("solving by hand, with the keyboard, undo and hints", () =>
  site.visit(link("Gur pbssrr vf va gur oyhr gva."), async (page) => {
    await done(page);
    assert.equal(await page.locator("#symbol-bars button").first().getAttribute("aria-label"), "5 R: blank");
    await page.focus("#check");
    await page.keyboard.press("Tab");
    await page.keyboard.type("tha");
    assert.equal(await board(page), "tha ____aa __ __ tha ___a t__.");
    await page.keyboard.type("t");
    assert.equal(await board(page), "_ha t___aa __ __ _ha ___a ___.", "a letter has one symbol");
    await page.keyboard.press("Backspace");
    assert.equal(await board(page), "_ha ____aa __ __ _ha ___a ___.", "Backspace erases the letter just typed");
    for (let i = 0; i < 3; i++) await page.keyboard.press("Control+z");
    assert.equal(await board(page), "th_ ______ __ __ th_ ____ t__.");
    await page.keyboard.press("Control+Shift+z");
    for (const key of ["Home", "ArrowRight", "Backspace", "Escape"]) await page.keyboard.press(key);
    assert.equal(await board(page), "t_a ____aa __ __ t_a ___a t__.");

    assert.match(await press(page, "#check"), /disagrees on 1 symbol/);
    assert.equal(await press(page, "#hint"), "R is e, not a.");
    await press(page, "#hint");
    assert.equal(new Set((await board(page)).match(/[a-z]/g)).size, 3);
    assert.equal(await page.isVisible("#answer"), false);

    await page.locator("#puzzle").pressSequentially("!");
    await done(page);
    assert.match(await board(page), /t.e/, "a small edit keeps the work");
    await page.click("#clear");
    await page.locator("#board button").first().click();
    await page.keyboard.type("The coffee is in the blue tin.");
    assert.equal(await board(page), "the coffee is in the blue tin.!", "a text can be typed straight through");
    assert.match(await done(page), /^You have solved it/);
  }));

test("an accented letter is typed as its plain one, unless the language has it as a letter", () =>
  site.visit("solve.html", async (page) => {
    for (const [language, text, want] of [
      ["de", "Grüße zurück", "grusse zuruck"],
      ["es", "El niño está aquí", "el niño esta aqui"],
    ]) {
      await load(page, encipher(text, "--lang", language), { language });
      await page.locator("#board button").first().click();
      // Not every driver sends a keydown for a letter that a US keyboard lacks.
      await page.locator("#board").evaluate((board, keys) => {
        for (const key of keys) board.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
      }, text);
      assert.equal(await board(page), want);
    }
  }));

test("letters that the solver is unsure of are neither confirmed nor called wrong", () =>
  site.visit(link(encipher("Haste makes waste."), { language: "en" }), async (page) => {
    assert.match(await typeAnswer(page, "qzxjk vzwkx yzxjk"), /^The solver cannot tell.*fit none/);
    await press(page, "#check");
    assert.equal(await page.locator("#board .wrong").count(), 0);
    assert.equal(await page.locator("#board .unsure").count(), 15);
    assert.match(await press(page, "#hint"), /no hint/);
    assert.equal(await board(page), "qzxjk vzwkx yzxjk.");

    await page.click("#clear");
    while ((await board(page)).includes("_")) assert.match(await press(page, "#hint"), /^\w may be \w/);
    assert.match(await done(page), /agrees with the solver's best guess, but it is not sure/);
  }));

test("every example is checked against its true answer, with no download", () =>
  site.visit("solve.html", async (page) => {
    await page.selectOption("#examples", { label: "Too short to be sure" });
    assert.match(await typeAnswer(page, "my uncle gazed great as four"), /^Not quite yet/);
    assert.match(await typeAnswer(page, "my uncle bakes bread at four"), /^You have solved it/);
    assert.ok(!site.requests.some((url) => url.includes("ngram")));
    // The solver finds the others by itself, and the page would object if a stored answer differed.
    for (const label of ["From a puzzle page", "Without its spaces", "With a keyword", "In Spanish", "In numbers"]) {
      await page.selectOption("#examples", { label });
      assert.match(await press(page, "#solve"), /^Solved/, label);
    }
  }));

test("on a phone, that it is solved is said in view, and for just as long as it is so", () =>
  site.visit(
    "solve.html",
    async (page) => {
      assert.match(await typeAnswer(page, cat), /^You have solved it/);
      assert.ok(!(await isOnScreen(page.locator("#solve-task"))), "the status line's own place must be off screen");
      assert.ok(await isOnScreen(page.locator("#solve-task .notice")));
      await page.keyboard.press("Control+z");
      assert.doesNotMatch(await done(page), /solved/);
      assert.match(await press(page, "#hint"), /^J is w\. You have solved it/);
      await page.reload();
      assert.match(await done(page), /^You have solved it/);
      assert.doesNotMatch(await press(page, "#clear"), /solved/);
      assert.match(await press(page, "#undo"), /^You have solved it/);
    },
    { viewport: { ...phone, height: 560 } },
  ));

test("a heading is not part of the puzzle, once the model that tells so can be fetched", () =>
  site.visit(
    "solve.html",
    async (page) => {
      const plain = "The coffee is in the blue tin, behind the flour and the sugar.";
      site.intercept = (name, response) => void (name.endsWith(".ngram.gz") && response.writeHead(503).end());
      await load(page, `Puzzle of the week\n\n${encipher(plain)}`);
      assert.match(await done(page), /heading is taken for cipher too/);
      site.intercept = undefined;
      await page.reload();
      await done(page);
      assert.equal(await board(page), `Puzzle of the week ${plain.replace(/\w/g, "_")}`);

      await page.dblclick("#hint");
      await done(page);
      assert.equal(await page.evaluate(() => history.state.workspace.pins.states.at(-1).length), 2, "neither hint is lost");
    },
    { expectErrors: true },
  ));

test("Reload and Back keep all the work at once, and a replaced puzzle's link leaves the address bar", () =>
  site.visit(link("Uryyb jbeyq."), async (page) => {
    await done(page);
    await page.click("#options-toggle");
    await page.check("[name=noSelf]");
    await page.fill("#puzzle", "Gur pbssrr.");
    await page.fill("#maker-text", "My own text");
    await page.locator("#order").evaluate((order) => (order.value = "2"));
    await done(page);
    assert.equal(await page.url(), `${site.base}solve.html`);
    await page.locator("#board button").first().click();
    await page.keyboard.type("the");

    const away = (file) => () => page.goto(site.base + file).then(() => page.goBack());
    for (const leave of [() => page.reload(), away("index.html"), away(link("Uryyb."))]) {
      await leave();
      await page.waitForFunction(() => document.querySelector("#puzzle").value === "Gur pbssrr.");
      await done(page);
      assert.equal(await board(page), "the ____ee.");
      assert.equal(await page.isChecked("[name=noSelf]"), true);
      assert.equal(await page.inputValue("#order"), "2");
      assert.equal(await page.inputValue("#maker-text"), "My own text");
    }
    await page.click("#undo");
    assert.equal(await board(page), "th_ ______.");
  }));
