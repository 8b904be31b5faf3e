// A plain static host on a sub-path, and Chromium, for the tests of one file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../..");
export const dist = process.env.SITE_DIST ?? path.join(root, "site/dist");
export const binary = process.env.LMCIPHER ?? path.join(root, "bin/lmcipher");

export const desktop = { width: 1280, height: 900 };
export const phone = { width: 375, height: 740 };

const prefix = "/some/sub-path/";
const types = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

/** Runs the command line, and returns its standard output. */
export const cli = (args, input, env) =>
  execFileSync(binary, args, { input, stdio: "pipe", maxBuffer: 1 << 28, env: { ...process.env, ...env } });

/** Runs in the page, which starts its workers from the URL of a blob. */
function prefixScripts(prelude) {
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => createObjectURL(blob.type === "text/javascript" ? new Blob([prelude, blob], blob) : blob);
}

/**
 * Starts the host and the browser. A test may set site.intercept to a function
 * of (file, response) that is awaited first, and may answer for the host.
 * It may set site.workerPrelude to code that each worker runs before its own.
 */
export async function startSite() {
  const server = http.createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    const file = pathname.slice(prefix.length) || "index.html";
    site.requests.push(request.url);
    await site.intercept?.(file, response);
    if (response.writableEnded) return;
    if (!pathname.startsWith(prefix) || !fs.existsSync(path.join(dist, file))) return response.writeHead(404).end();
    response.setHeader("Content-Type", types[path.extname(file)] ?? "application/octet-stream");
    fs.createReadStream(path.join(dist, file)).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const base = `http://127.0.0.1:${server.address().port}${prefix}`;
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--enable-unsafe-swiftshader"],
  });

  const site = {
    base,
    browser,
    requests: [],

    /**
     * Opens a page, with Playwright's context options, and gives it to use. It then
     * fails if the page logged an error, asked for anything outside the site, or stored anything.
     */
    async visit(file, use, { expectErrors = false, ...options } = {}) {
      const context = await browser.newContext({ viewport: desktop, reducedMotion: "reduce", ...options });
      context.setDefaultTimeout(60_000);
      if (site.workerPrelude) await context.addInitScript(prefixScripts, site.workerPrelude);
      const faults = [];
      site.requests = [];
      context.on(
        "request",
        (r) => r.url().startsWith(site.base) || /^(data|blob):/.test(r.url()) || faults.push(`request to ${r.url()}`),
      );
      context.on("console", (m) => m.type() === "error" && !expectErrors && faults.push(`console: ${m.text()}`));
      context.on("weberror", (e) => faults.push(`uncaught: ${e.error().stack}`));
      try {
        const page = await context.newPage();
        await page.goto(site.base + file);
        await use(page);
        assert.deepEqual(await context.storageState({ indexedDB: true }), { cookies: [], origins: [] });
        assert.equal(await page.evaluate(() => sessionStorage.length), 0);
      } finally {
        site.intercept = site.workerPrelude = undefined;
        await context.close();
        assert.deepEqual(faults, []);
      }
    },

    async close() {
      await browser.close();
      server.closeAllConnections();
      server.close();
    },
  };
  return site;
}

/** Waits for a Task to end, and returns its state: done, failed or cancelled. */
export const settled = (page, selector) =>
  page.locator(`${selector}[data-state]:not([data-state=running])`).getAttribute("data-state");

/** Reports whether all of an element's height is inside the window. */
export const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

/** The visit needs the permission clipboard-read. */
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Gives a file to the button with this id, as its file dialog would. */
export const chooseFile = (page, id, name, contents) =>
  page.setInputFiles(`#${id}-input`, { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });

export async function dropFile(page, selector, name, contents) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...Buffer.from(contents)]],
  );
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}

/** Clicks a button, and returns the name and bytes of the file that it saves. */
export async function downloadFrom(page, selector) {
  await page.waitForTimeout(110); // Chromium drops a page's eleventh download within a second
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return { name: download.suggestedFilename(), data: fs.readFileSync(await download.path()) };
}

/** Text as Windows Notepad's "Unicode" saves it. */
export const asNotepad = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}\r\n\r\n`, "utf16le");
