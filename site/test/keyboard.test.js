// Every task can be done by keyboard alone, and the focus is always to be seen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseFile, download, phone, settled, site } from "./harness.js";
import { board, done, link, short } from "./solve-page.js";

/** Runs in the page. It says what keeps the user from seeing the focus, if anything does. */
function focusFault() {
  const focused = document.activeElement;
  if (focused === document.body || focused.matches(":disabled") || !probe.isVisible(focused)) return "the focus is lost";
  const name = focused.outerHTML.slice(0, 120);
  const hasRing = (element) =>
    element && getComputedStyle(element).outlineStyle !== "none" && getComputedStyle(element).opacity > 0;
  if (!hasRing(focused) && !hasRing(focused.closest("label"))) return `no ring is drawn around ${name}`;
  const { left, right, top, bottom } = focused.getClientRects()[0];
  const middle = (from, to, size) => (Math.max(from, 0) + Math.min(to, size)) / 2;
  const uppermost = document.elementFromPoint(middle(left, right, innerWidth), middle(top, bottom, innerHeight));
  if (!focused.contains(uppermost))
    return `${name} is ${uppermost ? `under ${uppermost.outerHTML.slice(0, 120)}` : "off screen"}`;
}

async function assertFocusShows(page) {
  assert.equal(await page.evaluate(focusFault), null);
}

async function press(page, ...chords) {
  for (const chord of chords) {
    await page.keyboard.press(chord);
    await assertFocusShows(page);
  }
}

/** Presses Tab or Shift+Tab until the focus is on what the locator finds. */
async function tabTo(page, target) {
  const locator = typeof target === "string" ? page.locator(target) : target;
  const nextKey = (element) => {
    if (element === document.activeElement) return null;
    return element.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_PRECEDING ? "Tab" : "Shift+Tab";
  };
  for (let presses = 0, chord; (chord = await locator.evaluate(nextKey, null, "enabled")); presses++) {
    assert.ok(presses < 200, `Tab does not reach ${locator}`);
    await press(page, chord);
  }
}

async function activate(page, target) {
  await tabTo(page, target);
  await page.keyboard.press("Enter");
}

/** Waits for a task that a key has started, and then looks for the focus. A result may have scrolled it out of view. */
async function finishes(page, selector, state = "done") {
  assert.equal(await settled(page, selector), state);
  assert.doesNotMatch((await page.evaluate(focusFault)) ?? "", /is lost|no ring/);
}

const button = (page, within, name) => page.locator(within).getByRole("button", { name });

/** Runs in the page, and lists the controls that the focus has not been on. Tab stops once in a group of radio buttons. */
const missedControls = (controls) =>
  controls
    .filter(
      (control) => probe.isVisible(control) && control.tabIndex >= 0 && !control.matches(":disabled, [type=radio]:not(:checked)"),
    )
    .filter((control) => !window.visited.has(control))
    .map((control) => control.outerHTML);

for (const [file, ready] of [
  ["index.html"],
  ["encrypt.html"],
  ["solve.html", "#solve-task"],
  ["learn.html", "#overview .task"],
]) {
  test(`Tab passes through every control of ${file} to its end`, () =>
    site.visit(
      file,
      async (page) => {
        if (ready) {
          await page.locator(ready).scrollIntoView(); // the overview starts when it is seen
          await settled(page, ready);
        }
        await page.evaluate(() => {
          window.visited = new Set();
          addEventListener("focusin", ({ target }) => window.visited.add(target));
        });
        await tabTo(page, "footer a");
        assert.deepEqual(
          await page.locator("a, button, input, select, textarea, summary, [tabindex]").evaluateAll(missedControls),
          [],
        );
      },
      { viewport: phone },
    ));
}

test("a late result above the focus does not push it off screen, nor undo the reader's scrolling", () =>
  site.visit("index.html", async (page) => {
    const addResult = () =>
      page.evaluate(() => {
        document.documentElement.style.overflowAnchor = "none"; // as in a browser that does not hold its place
        const result = document.createElement("div");
        result.style.height = "200vh";
        document.querySelector("main").prepend(result);
      });
    await tabTo(page, "footer a");
    await addResult();
    await assertFocusShows(page);

    await page.evaluate(() => scrollTo(0, 0));
    await addResult();
    assert.equal(await page.evaluate(() => scrollY), 0);
  }));

test("encrypting, cancelling, saving the key and decrypting", () =>
  site.visit("encrypt.html", async (page) => {
    await chooseFile(page, "message-choose", "long", Buffer.alloc(3_000_000, "lighthouse"));
    await page.locator("#message-file").waitFor();
    await activate(page, "#encrypt");
    await activate(page, button(page, "#encrypt-task", "Cancel"));
    await finishes(page, "#encrypt-task", "cancelled");
    await activate(page, button(page, "#message-file", "Remove"));
    await press(page, "Control+a");
    await page.keyboard.type("at noon");
    await activate(page, "#encrypt");
    await finishes(page, "#encrypt-task");

    await tabTo(page, "#key-save-now");
    assert.match((await download(page, () => press(page, "Enter"))).data.toString(), /SECRET-KEY/);
    await activate(page, "#sealed-try");
    await finishes(page, "#decrypt-task");
    assert.equal(await page.textContent("#opened-text"), "at noon");

    await tabTo(page, "[name=secret]:checked");
    await press(page, "ArrowRight", "Tab");
    await press(page, "p", "Tab", "p");
    await activate(page, "#encrypt-again");
    await finishes(page, "#encrypt-task");
    assert.equal(await page.isVisible("#sealed"), true);
  }));

test("solving by hand, undoing, picking an answer, sharing and making a worksheet", () =>
  site.visit(link(short, { language: "en" }), async (page) => {
    await done(page);
    await tabTo(page, "#board [tabindex='0']");
    await press(page, "m", "y", "ArrowRight");
    assert.match(await board(page), /^my _/);
    await activate(page, button(page, "#picker", "Close"));
    await assertFocusShows(page);
    await tabTo(page, "#undo");
    await press(page, "Enter", "Enter"); // the second disables it
    assert.match(await board(page), /^__ /);

    await tabTo(page, "[name=mode]:checked");
    await press(page, "ArrowRight");
    await finishes(page, "#solve-task");
    const best = await page.textContent("#plaintext");
    await tabTo(page, "#alternatives :checked");
    await press(page, "ArrowDown");
    assert.notEqual(await page.textContent("#plaintext"), best);
    await activate(page, page.locator("#symbol-bars button").first());
    await assertFocusShows(page);
    await press(page, "Escape");

    await activate(page, "#share");
    assert.match(await page.inputValue("#link"), /#puzzle=ES/);
    await activate(page, "#make-worksheet");
    await page.locator("#worksheet[open]").waitFor();
    await tabTo(page, "#worksheet-close");
    await press(page, "Escape");
    assert.equal(await page.evaluate(() => document.activeElement.id), "make-worksheet");
    await activate(page, "#make");
    await finishes(page, "#maker-task");
    assert.doesNotMatch(await page.inputValue("#puzzle"), /^ES XLDGT/);
  }));

test("playing the game, and trying a failed download again", () => {
  const use = async (page) => {
    await settled(page, "#toy .quick");
    await button(page, "#game", "Ask for A").press("Enter");
    await activate(page, button(page, "#game", "Challenge me"));
    await finishes(page, "#game .challenging");
    await press(page, "Enter");
    assert.match(await page.textContent("#game .outcome"), /^(Right|Wrong)/);

    site.intercept = (name, response) => void (name.endsWith(".ngram.gz") && response.writeHead(503).end());
    await button(page, "#score", "Load the English model").press("Enter");
    await finishes(page, "#score .quick", "failed");
    site.intercept = undefined;
    await activate(page, button(page, "#score", "Try again"));
    await finishes(page, "#score .quick");
  };
  return site.visit("learn.html", use, { expectErrors: true });
});
