// Runs in every page, before the page's own scripts. It finds elements for the tests, and watches what WebDriver cannot.
import { computeAccessibleName, getRole, isInaccessible } from "dom-accessibility-api";
import { seedRandom } from "./random.js";

seedRandom(Number(document.currentScript.dataset.seed));

const faults = [];
// A content policy keeps a page from other hosts, so an attempt shows as a violation.
addEventListener("securitypolicyviolation", (event) => faults.push(`${event.violatedDirective} refused ${event.blockedURI}`));
addEventListener("error", (event) => faults.push(`uncaught: ${event.message}\n${event.error?.stack}`));
addEventListener("unhandledrejection", ({ reason }) => faults.push(`uncaught: ${reason}\n${reason?.stack}`));
console.error = (...words) => faults.push(`console: ${words.join(" ")}`);
new PerformanceObserver((list) => {
  for (const { name } of list.getEntries())
    if (/^https?:/.test(name) && new URL(name).origin !== origin) faults.push(`request to ${name}`);
}).observe({ type: "resource", buffered: true });

// On a slow machine the Solve page's usual time limit would change its answers. This runs before the page reads it.
const liftTimeLimit = () => document.querySelector("#options [name=timeout]")?.setAttribute("value", "3600");
document.addEventListener("readystatechange", liftTimeLimit, { once: true });

const workers = [];
window.Worker = class extends Worker {
  ended = false;
  constructor(...args) {
    super(...args);
    workers.push(this);
  }
  terminate() {
    this.ended = true;
    super.terminate();
  }
};

const workerPrelude = decodeURIComponent(document.currentScript.dataset.workerPrelude);
const blobs = new Map();
const { createObjectURL } = URL;
URL.createObjectURL = (blob) => {
  const url = createObjectURL(blob.type === "text/javascript" ? new Blob([workerPrelude, blob], { type: blob.type }) : blob);
  blobs.set(url, blob);
  return url;
};

/** Takes the next file that the page saves, in place of the browser. */
function catchDownload() {
  const { prototype } = HTMLAnchorElement;
  return new Promise((resolve) => {
    prototype.click = function () {
      delete prototype.click;
      const reader = new FileReader();
      reader.onload = () => resolve({ name: this.download, base64: reader.result.split(",")[1] ?? "" });
      reader.readAsDataURL(blobs.get(this.href));
    };
  });
}

/** A string matches any part of the text, in either case, unless the match is to be exact. */
function matches(text, wanted, exact) {
  const spaced = text.replace(/\s+/g, " ").trim();
  if (wanted.source) return new RegExp(wanted.source, wanted.flags).test(spaced);
  return exact ? spaced === wanted : spaced.toLowerCase().includes(wanted.toLowerCase());
}

const inside = (roots, selector) => [...new Set(roots.flatMap((root) => [...root.querySelectorAll(selector)]))];

/** Each step of a locator takes a list of elements to the next. */
const steps = {
  css: inside,
  nth: (elements, n) => [elements.at(n) ?? []].flat(),
  hasText: (elements, text) => elements.filter((element) => matches(element.textContent, text)),
  text(roots, text, exact) {
    const has = (element) => matches(element.textContent ?? "", text, exact);
    return [...roots, ...inside(roots, "body :not(noscript)")].filter(
      (element) => has(element) && ![...element.children].some(has),
    );
  },
  role: (roots, role, name, exact) =>
    inside(roots, "*").filter(
      (element) =>
        getRole(element) === role && !isInaccessible(element) && (!name || matches(computeAccessibleName(element), name, exact)),
    ),
};

const findAll = (path) => path.reduce((elements, [step, ...args]) => steps[step](elements, ...args), [document]);

function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** Scrolls to an element unless a pointer can reach its middle already, and reports whether it can. */
function reach(element) {
  const isReached = () => {
    const { left, top, width, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  };
  if (!isReached()) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return isReached();
}

const states = {
  attached: (element) => element,
  detached: (element) => !element,
  visible: (element) => element && isVisible(element),
  hidden: (element) => !states.visible(element),
  enabled: (element) => states.visible(element) && !element.matches(":disabled"),
  clickable: (element) => states.enabled(element) && reach(element),
};

// A test may put a false clock in its place.
const setRealTimeout = setTimeout.bind(window);

async function until(condition, what, timeoutMs) {
  for (const end = Date.now() + timeoutMs; !(await condition()); await new Promise((wake) => setRealTimeout(wake, 25))) {
    if (Date.now() > end) throw new Error(`timed out waiting for ${what}`);
  }
}

/** Waits until the path leads to at most one element, in this state, and returns what use makes of it. */
async function withElement(path, state, timeoutMs, use) {
  let found;
  const isReady = () => {
    found = findAll(path);
    if (found.length > 1) throw new Error(`${JSON.stringify(path)} finds ${found.length} elements`);
    return states[state](found[0]);
  };
  await until(isReady, `${JSON.stringify(path)} to be ${state}`, timeoutMs);
  return use(found[0]);
}

let isLeaving = false;
addEventListener("beforeunload", (event) => isLeaving && event.stopImmediatePropagation());

/** Returns all that the origin has in its caches. */
async function cached() {
  const entries = [];
  for (const name of await caches.keys()) {
    const cache = await caches.open(name);
    for (const request of await cache.keys()) entries.push({ url: request.url, response: await cache.match(request) });
  }
  return entries;
}

/** Ends the page's work, and keeps it from asking before it is left. */
function letGo() {
  for (const worker of workers) worker.terminate();
  isLeaving = true;
}

// The faults outlast a page in the window's name, which no page uses.
faults.push(...JSON.parse(window.name || "[]"));
addEventListener("pagehide", () => (window.name = JSON.stringify(faults)));

window.probe = {
  faults,
  workers,
  cached,
  letGo,
  catchDownload,
  findAll,
  isVisible,
  until,
  withElement,
  getRole,
  computeAccessibleName,
  isInaccessible,
};
