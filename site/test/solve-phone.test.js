// The Solve page on a small screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isOnScreen, phone, site } from "./harness.js";

test("on a phone, Solve scrolls far enough for the answer to show, and stays in sight", () => {
  site.intercept = (name) => name.endsWith(".gz") && new Promise(() => {}); // it scrolls before the core has come
  const use = async (page) => {
    await page.click("#solve");
    const roomBelow = await page.locator("#solve-task").evaluate((status) => 1 - status.getBoundingClientRect().top / innerHeight);
    assert.ok(roomBelow > 0.4, `${roomBelow} of the screen is left`);
    assert.ok(await isOnScreen(page.locator("#solve")));
  };
  return site.visit("solve.html", use, { viewport: phone });
});
