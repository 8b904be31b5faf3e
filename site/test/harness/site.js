// Visits to the site. The tests of one process share a browser, and each visit has a host of its own.
import assert from "node:assert/strict";
import path from "node:path";
import { after } from "node:test";
import { startBrowser } from "./browsers.js";
import { root } from "./command.js";
import { startHost } from "./host.js";
import { Page } from "./page.js";

export const dist = process.env.SITE_DIST ?? path.join(root, "site/dist");
export const desktop = { width: 1280, height: 900 };
export const phone = { width: 375, height: 740 };

/** A browser reads the system's settings as it starts, so there is one for each choice of them. */
const browsers = new Map();

function browserWith(system) {
  const name = JSON.stringify(system);
  if (!browsers.has(name)) browsers.set(name, startBrowser(system));
  return browsers.get(name);
}

/** Runs in the page, and names all that it has stored. */
const stored = async (butForCaches) => [
  ...[document.cookie].filter(Boolean),
  ...Object.keys(localStorage),
  ...Object.keys(sessionStorage),
  ...(await indexedDB.databases()).map(({ name }) => name),
  ...(butForCaches ? [] : await caches.keys()),
  ...(navigator.storage?.getDirectory ? await Array.fromAsync((await navigator.storage.getDirectory()).keys()) : []),
];

/** Before or during a visit, a test may set intercept, down or workerPrelude on this: see startHost. */
export const site = {
  /**
   * Opens a page and gives it to use. It then fails if the page logged an error, asked for anything outside the site,
   * or stored anything. With expectErrors, the host may refuse requests. With serviceWorker, the test must check the caches.
   */
  async visit(file, use, options = {}) {
    const { viewport = desktop, dark = false, motion = false, expectErrors, folder = dist, upstream, serviceWorker } = options;
    const page = new Page(await browserWith({ dark, motion }));
    const host = await startHost(Object.assign(site, { folder, upstream, serviceWorker, requests: [] }));
    site.base = host.base;
    try {
      await page.setViewportSize(viewport);
      await page.goto(site.base + file);
      await use(page);
      assert.deepEqual([...(await page.evaluate(() => probe.faults)), ...(expectErrors ? [] : host.errors)], []);
      assert.deepEqual(await page.evaluate(stored, serviceWorker), []);
    } finally {
      site.intercept = site.workerPrelude = site.down = undefined;
      await page.leave();
      host.close();
    }
  },

  /** Closes the browsers. That happens by itself after the last test. */
  async close() {
    for (const browser of browsers.values()) await (await browser).close();
    browsers.clear();
  },
};

after(site.close);
