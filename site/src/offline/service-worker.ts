// The service worker, which keeps the site's files so that it works offline. It is built as sw.js.
//
// A page comes from the host whenever that answers, and names its other files by their content. So a new version
// shows at the next load, an open page keeps to its own, and no page can get a file of another version.
// Only the site's own files are stored, under addresses that the build or a script gives.
import type { Release } from "../../tools/offline";

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: Release;

/** A host that is this slow to answer counts as unreachable, if the page is stored. */
const patienceMs = 4000;

const { scope } = self.registration;
/** Other copies of the site, or other sites, may share the origin and its caches. */
const prefix = `lmcipher ${scope} `;
const releaseCache = `${prefix}release ${RELEASE.version}`;
/** The language models that have been used. They are too large to fetch unasked. */
const languageCache = `${prefix}languages`;

const languageOf = (file: string) => /(\w+)-\w+\.ngram\.gz$/.exec(file)?.[1];

/** The caches of this and other versions, oldest first. */
const releaseCaches = async () => (await caches.keys()).filter((name) => name.startsWith(`${prefix}release `));

/** Some hosts send a page in place of a file that they lack. */
const isAsset = (response: Response) => response.ok && !response.headers.get("Content-Type")?.includes("text/html");

async function storeAsset(cache: Cache, file: string) {
  const response = (await caches.match(file)) ?? (await fetch(file));
  if (!isAsset(response)) throw new Error(`the host lacks ${file}`);
  await cache.put(file, response);
}

/** Fetches a file whose name is the same in every version. It fails if the host has moved on, or has yet to catch up. */
async function fetchPage(file: string): Promise<Response> {
  const response = await fetch(file, { cache: "no-cache" });
  const text = await response.text();
  const isOfThisVersion = (text.match(/(?<==")assets\/[^"]+/g) ?? []).every((asset) => RELEASE.assets.includes(asset));
  if (!response.ok || !isOfThisVersion) throw new Error(`the host lacks this version of ${file}`);
  return new Response(text, { headers: response.headers }); // a response that was redirected could not be shown
}

/** The pages are stored last, so that a cache that has a page has all that it needs. */
async function install() {
  const [release, languages] = [await caches.open(releaseCache), await caches.open(languageCache)];
  const used = (await languages.keys()).map(({ url }) => languageOf(url));
  const pages = await Promise.all(RELEASE.pages.map(async (file) => [file, await fetchPage(file)] as const));
  await Promise.all([
    ...RELEASE.assets.map((file) => storeAsset(release, file)),
    ...RELEASE.languages.filter((file) => used.includes(languageOf(file))).map((file) => storeAsset(languages, file)),
  ]);
  await Promise.all(pages.map(([file, response]) => release.put(file, response)));
}

/** The browser calls for this once no page of an earlier version is open. A later version may be installing. */
async function removeEarlierVersions() {
  const names = await releaseCaches();
  for (const name of names.slice(0, Math.max(names.indexOf(releaseCache), 0))) await caches.delete(name);
  if (names.at(-1) !== releaseCache) return;
  const languages = await caches.open(languageCache);
  for (const { url } of await languages.keys())
    if (!RELEASE.languages.includes(url.slice(scope.length))) await languages.delete(url);
}

async function newestStored(file: string): Promise<Response | undefined> {
  for (const cacheName of (await releaseCaches()).reverse()) {
    const response = await caches.match(file, { cacheName });
    if (response) return response;
  }
  return undefined;
}

async function servePage(request: Request, file: string): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const answer = await Promise.race([
    fresh.catch(() => undefined),
    new Promise<undefined>((resolve) => setTimeout(resolve, patienceMs)),
  ]);
  return answer && answer.status < 500 ? answer : ((await newestStored(file)) ?? fresh);
}

async function serveAsset(event: FetchEvent, file: string): Promise<Response> {
  const stored = await caches.match(file);
  if (stored) return stored;
  const response = await fetch(event.request);
  if (languageOf(file) && isAsset(response)) {
    const copy = response.clone();
    event.waitUntil(caches.open(languageCache).then((cache) => cache.put(file, copy)));
  }
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(Promise.all([self.clients.claim(), removeEarlierVersions()])));

// Any other request, such as one to the decrypt endpoint, is left to the browser.
self.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  const file = url.slice(scope.length).replace(/[?#].*/, "");
  // Some hosts serve solve.html as solve.
  const page = RELEASE.pages.find((name) => name === file || name === `${file || "index"}.html`);
  if (page) event.respondWith(servePage(event.request, page));
  else if (file.startsWith("assets/")) event.respondWith(serveAsset(event, file));
});
