// Steps that tests take on any page.
/* global clock -- stopClock puts it in the page */
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { until } from "selenium-webdriver";
import { browserName, timeoutMs } from "./browsers.js";
import { scratchFile } from "./command.js";
import { bundle } from "./host.js";
import { site } from "./site.js";

/** Waits for a Task to end, and returns its state: done, failed or cancelled. */
export const settled = (page, selector) =>
  page.locator(`${selector}[data-state]:not([data-state=running])`).getAttribute("data-state");

/** Reports whether all of an element's height is inside the window. */
export const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

export const pageWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth);

/** Does the action, and waits until the page has ended a worker that was running. */
export async function endsAWorker(page, action) {
  const ended = await page.evaluate(() => probe.workers.filter((worker) => worker.ended).length);
  await action();
  await page.waitForFunction((before) => probe.workers.filter((worker) => worker.ended).length > before, ended);
}

/** Runs a script as one of the page's own. */
export async function addScript(page, source) {
  const { intercept } = site;
  site.intercept = (file, response) =>
    file === "added.js"
      ? response.writeHead(200, { "content-type": "text/javascript", "cache-control": "no-store" }).end(source)
      : intercept?.(file, response);
  await page.evaluate(
    () =>
      new Promise((onload) =>
        document.head.append(Object.assign(document.createElement("script"), { type: "module", src: "added.js", onload })),
      ),
  );
  site.intercept = intercept;
}

/** Stops the page's time, and returns a function that lets so many milliseconds pass. */
export async function stopClock(page) {
  const toFake = [
    "setTimeout",
    "clearTimeout",
    "setInterval",
    "clearInterval",
    "requestAnimationFrame",
    "cancelAnimationFrame",
    "performance",
  ];
  const contents = `window.clock = require("@sinonjs/fake-timers").install(${JSON.stringify({ toFake })})`;
  await addScript(
    page,
    bundle({ stdin: { contents, resolveDir: import.meta.dirname }, external: ["timers", "timers/promises", "util"] }),
  );
  return (ms) => page.evaluate((ms) => clock.tickAsync(ms), ms);
}

/** Presses keys in a text box of the test's own, and returns what the box then holds. */
async function inSpareBox(page, text, chord) {
  await page.evaluate(
    (value) => document.body.append(Object.assign(document.createElement("textarea"), { id: "spare", value })),
    text,
  );
  await page.locator("#spare").selectText();
  await page.keyboard.press(chord);
  return page.locator("#spare").evaluate((box) => (box.remove(), box.value));
}

export const clipboard = (page) => inSpareBox(page, "", "Control+v");
export const setClipboard = (page, text) => inSpareBox(page, text, "Control+c");

/** Gives a file to the button with this id, as its file dialog would. */
export async function chooseFile(page, id, name, contents) {
  await (await page.locator(`#${id}-input`).element("attached")).sendKeys(scratchFile(name, contents));
}

export const dropFile = (page, selector, name, contents) =>
  page.locator(selector).evaluate(
    (zone, [name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, [...Buffer.from(contents)]],
  );

/** Does an action that saves a file, and returns the file's name and bytes. */
export async function download(page, action) {
  if (browserName === "webkit") {
    // WebKitGTK's browser asks where to save in a dialog that WebDriver cannot reach, so the file is taken on its way there.
    await page.evaluate(() => void (probe.download = probe.catchDownload()));
    await action();
    const { name, base64 } = await page.evaluate(() => probe.download);
    return { name, data: Buffer.from(base64, "base64") };
  }
  await setTimeout(110); // Chromium drops a page's eleventh download within a second
  const [begun, ended] = [await page.nextEvent("downloadWillBegin"), await page.nextEvent("downloadEnd")];
  await action();
  return { name: (await begun()).suggestedFilename, data: fs.readFileSync((await ended()).filepath) };
}

export const downloadFrom = (page, selector) => download(page, () => page.click(selector));

/** Does an action that makes the page ask a question, and gives the answer "accept" or "dismiss". */
export async function answerDialog(page, action, answer) {
  await action();
  await (await page.driver.wait(until.alertIsPresent(), timeoutMs))[answer]();
}
