// Steps with the service worker, for the tests of several files.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { site } from "./harness.js";

export const controlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");

/** Waits until the caches have an asset whose name starts with each of these. */
export const hasStored = (page, ...starts) =>
  page.waitForFunction(async (starts) => {
    const cached = await probe.cached();
    return starts.every((start) => cached.some(({ url }) => url.includes(`/assets/${start}`)));
  }, starts);

/** Runs in the page, and returns the address and the SHA-256 of all that is cached, less what the tests' host adds to a page. */
async function digests() {
  const digest = async ({ url, response }) => {
    const bytes = url.endsWith(".html")
      ? new TextEncoder().encode((await response.text()).replace(/<script src="\/probe.*?<\/script>/, ""))
      : await response.arrayBuffer();
    return [url, btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))))];
  };
  return Promise.all((await probe.cached()).map(digest));
}

/** Asserts that the caches hold the folder's files, byte for byte and once each, with just these languages, and nothing else. */
export async function assertStoresOnly(page, folder, languages) {
  const isWanted = (file) =>
    file.endsWith(".ngram.gz") ? languages.includes(path.basename(file).split("-")[0]) : !["assets", "sw.js"].includes(file);
  const wanted = fs
    .readdirSync(folder, { recursive: true })
    .filter(isWanted)
    .map((file) => [
      site.base + file,
      createHash("sha256")
        .update(fs.readFileSync(path.join(folder, file)))
        .digest("base64"),
    ]);
  assert.deepEqual((await page.evaluate(digests)).sort(), wanted.sort());
}
