// Driving the Solve page, for the tests of several files.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { binary, cli, downloadFrom, settled } from "./harness.js";

/** The answer of the example that the page opens with. */
export const cat = "A SECRET IS LIKE A CAT: THE HARDER YOU TRY TO KEEP IT INDOORS, THE LONGER IT SITS IN THE WINDOW.";
/** Too short for the solver to be sure of. It ends otherwise than the page's example, so its answer is not known. */
export const short = "ES XLDGT RBNTP RJTBZ BV HCXJ!";

export const encipher = (text, ...flags) =>
  cli(["puzzle", "--seed", "1", ...flags], text)
    .toString()
    .trimEnd();

const jsonLines = (bytes) => bytes.toString().trimEnd().split("\n").map(JSON.parse);

/** Returns the command line's results, whatever their verdicts. */
export const solveNatively = (input, ...flags) => jsonLines(spawnSync(binary, ["solve", "--json", ...flags], { input }).stdout);

/** Returns the results that Save as JSON gives. */
export const saved = async (page) => jsonLines((await downloadFrom(page, "#save-json")).data);

export const link = (puzzle, options) => `solve.html#${new URLSearchParams({ puzzle, ...options })}`;

/** Waits for the workspace to finish its work, and returns its status line. */
export async function done(page) {
  assert.equal(await settled(page, "#solve-task"), "done", await page.innerText("#solve-task"));
  return page.innerText("#solve-task");
}

export async function press(page, button) {
  await page.click(button);
  return done(page);
}

/** Follows a link to a puzzle, without loading the page again. */
export async function load(page, puzzle, options) {
  await page.goto(new URL(link(puzzle, options), await page.url()).href);
  await page.waitForFunction((text) => document.querySelector("#puzzle").value === text, puzzle);
  await done(page);
}

/** Types a text from the board's first cell on, and returns the status line. */
export async function typeAnswer(page, text) {
  await done(page);
  await page.locator("#board button").first().click();
  await page.keyboard.type(text);
  return done(page);
}

/** Returns the board's letters, with "_" for a blank. */
export const board = (page) =>
  page
    .locator("#board .word")
    .evaluateAll((words) =>
      words.map((w) => [...w.querySelectorAll(".letter")].map((l) => l.textContent || "_").join("")).join(" "),
    );
