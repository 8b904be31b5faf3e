// What every page must do, and how the core reaches it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { dist, pageWidth, phone, settled, site } from "./harness.js";

/** Runs in the page. */
const unnamedControls = (elements) =>
  elements
    .filter((element) => /^(button|textbox|slider|combobox|checkbox|radio|link|spinbutton)$/.test(probe.getRole(element)))
    .filter((control) => !probe.isInaccessible(control) && !probe.computeAccessibleName(control))
    .map((control) => control.outerHTML);

for (const file of fs.readdirSync(dist).filter((name) => name.endsWith(".html"))) {
  test(`${file} shows before the core has come, fits a phone, and names its controls`, async () => {
    site.intercept = (name) => name.endsWith(".gz") && new Promise(() => {});
    await site.visit(
      file,
      async (page) => {
        assert.equal(await page.getByRole("heading").evaluateAll((all) => all.filter((h) => h.matches("h1")).length), 1);
        await page.evaluate(() => document.fonts.ready.then(() => {}));
        assert.equal(await pageWidth(page), phone.width);
        assert.deepEqual(await page.locator("body *").evaluateAll(unnamedControls), []);
        for (const href of await page.locator("a[href]").evaluateAll((links) => links.map((a) => a.getAttribute("href")))) {
          if (!/^(#|https:)/.test(href)) assert.ok(fs.existsSync(path.join(dist, href.split("#")[0])), href);
        }
        await page.keyboard.press("Tab");
        await page.keyboard.press("Enter");
        assert.equal(await page.evaluate(() => document.activeElement.id), "main");
      },
      { viewport: phone, dark: true },
    );
  });
}

async function makeKey(page) {
  await page.click("#key-new");
  return `${await settled(page, "#key-task")}: ${await page.innerText("#key-task")}`;
}

test("a host may send the .gz files with Content-Encoding", () => {
  site.intercept = (name, response) => void (name.endsWith(".gz") && response.setHeader("Content-Encoding", "gzip"));
  return site.visit("encrypt.html", async (page) => assert.match(await makeKey(page), /^done/));
});

test("a failed download is reported, and tried again", () => {
  site.intercept = (name, response) => void (name.endsWith(".gz") && response.writeHead(503).end());
  const use = async (page) => {
    assert.match(await makeKey(page), /^failed: Could not load (core|worker)-.*503/);
    site.intercept = undefined;
    await page.getByRole("button", { name: "Try again" }).click();
    assert.equal(await settled(page, "#key-task"), "done");
  };
  return site.visit("encrypt.html", use, { expectErrors: true });
});

test("a core of another version is refused", () => {
  site.intercept = (name, response) => {
    if (!name.startsWith("assets/worker-")) return;
    const script = gunzipSync(fs.readFileSync(path.join(dist, name))).toString();
    response.end(script.replace(/version:"\w{5}/, 'version:"older'));
  };
  return site.visit("encrypt.html", async (page) => assert.match(await makeKey(page), /^failed: .*different versions/));
});

test("work that waits behind other work says so", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  site.intercept = (name) => name.startsWith("assets/core-") && held;
  await site.visit("encrypt.html", async (page) => {
    await page.click("#key-new");
    await page.fill("#ciphertext", "no ciphertext");
    await page.click("#decrypt");
    assert.match(await page.innerText("#decrypt-task"), /Waiting for other work/);
    assert.doesNotMatch(await page.innerText("#key-task"), /Waiting/);
    release();
    assert.equal(await settled(page, "#decrypt-task"), "failed");
    assert.doesNotMatch(await page.innerText("#decrypt-task"), /Waiting/);
  });
});
