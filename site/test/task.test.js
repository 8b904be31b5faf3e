// The status line that every page uses, on a page of the test's own.
/* global task, work, ends, log, h -- these are in the page */
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { addScript, bundle, isOnScreen, phone, root, settled, site } from "./harness.js";

const fixture = `
  import { h } from "./dom";
  import { Task } from "./task";
  const host = h("div", { id: "task" });
  document.querySelector("main").replaceChildren(h("div", { id: "above", style: "height: 3000px" }), host);
  const log = [];
  const ends = {};
  /** Work that goes on until the test calls ends[name]. */
  const work = (name) => (signal) =>
    new Promise((resolve) => {
      log.push("start " + name);
      signal.onabort = () => log.push("abort " + name);
      ends[name] = resolve;
    });
  Object.assign(window, { h, task: new Task(host), log, ends, work });`;
const script = bundle({ stdin: { contents: fixture, resolveDir: path.join(root, "site/src/ui") } });

function visit(use) {
  const start = async (page) => {
    await addScript(page, script);
    await use(page);
  };
  return site.visit("index.html", start, { viewport: phone });
}

test("queued work waits its turn, and says that it is next", () =>
  visit(async (page) => {
    await page.evaluate(() => ["A", "B", "C"].forEach((name) => task.queue(name, work(name))));
    assert.match(await page.innerText("#task"), /Next: B \(and 1 more\)/);
    await page.evaluate(() => ends.A());
    assert.match(await page.innerText("#task"), /Next: C$/);
    await page.getByRole("button", { name: "Cancel" }).click();
    assert.equal(await settled(page, "#task"), "cancelled");
    assert.deepEqual(await page.evaluate(() => log), ["start A", "start B", "abort B"]);
  }));

test("an error from elsewhere leaves work running, and work that is stopped says why", () =>
  visit(async (page) => {
    await page.evaluate(() => {
      task.run("A", work("A"));
      task.fail(new window.Error("the file is too large"));
    });
    assert.equal(await page.getAttribute("#task", "data-state"), "running");
    assert.match(await page.innerText("#task"), /The file is too large\./);
    await page.evaluate(() => task.stop("the text changed"));
    assert.equal(await page.innerText("#task"), "Stopped, because the text changed.");
    await page.evaluate(() => task.stop("the text changed"));
    assert.equal(await page.innerText("#task"), "");
  }));

test("progress and its outcome float into view while their place is off screen", () =>
  visit(async (page) => {
    await page.evaluate(() => void task.run("Working", (signal) => work("A")(signal).then(() => task.say("All done."))));
    await page.locator(".floating").waitFor();
    assert.ok(await isOnScreen(page.getByText("Working")));
    await page.evaluate(() => ends.A());
    assert.ok(await isOnScreen(page.getByText("All done.")));
    assert.equal(await page.evaluate(() => scrollY), 0);

    await page.getByRole("button", { name: "Go there" }).click();
    await page.locator(".floating").waitFor({ state: "detached" });
    assert.ok(await isOnScreen(page.getByText("All done.")));
  }));

test("a notice floats until the user clicks elsewhere, and a plain remark does not", () =>
  visit(async (page) => {
    await page.evaluate(() => task.say("12 symbols"));
    assert.equal(await isOnScreen(page.getByText("12 symbols")), false);
    await page.evaluate(() => task.say(h("p", { class: "notice" }, "Solved.")));
    assert.ok(await isOnScreen(page.getByText("Solved.")));
    await page.mouse.click(100, 400);
    assert.equal(await isOnScreen(page.getByText("Solved.")), false);
  }));

test("the click that dismisses a floating message still reaches its button", () =>
  visit(async (page) => {
    await page.evaluate(() => {
      // Without scroll anchoring, as in Safari, whatever the host gains in height moves all below it.
      document.documentElement.style.overflowAnchor = "none";
      const button = h("button", { id: "below", style: "margin: 2000px 0", onclick: () => log.push("clicked") }, "Next");
      document.querySelector("main").append(h("div", {}, button));
      button.scrollIntoView({ block: "center" });
      const paragraphs = ["A long", "outcome,", "taller than", "the progress."].map((text) => h("p", {}, text));
      task.run("Working", (signal) => work("A")(signal).then(() => task.say(paragraphs)));
    });
    await page.locator(".floating").waitFor();
    await page.evaluate(() => ends.A());
    await page.click("#below");
    assert.deepEqual(await page.evaluate(() => log), ["start A", "clicked"]);
  }));
