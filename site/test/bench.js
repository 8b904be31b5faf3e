// Times the pages against one native thread, in CPU seconds. It is no test: run it by hand, after test.sh.
// The browser is charged with its whole renderer process, drawing and compiling included.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { decryptFile, loadKey } from "./encrypt-page.js";
import { binary, cli, key, keyFile, root, settled, site } from "./harness.js";

const rounds = 3;
const prose = fs.readFileSync(path.join(root, "native/internal/experiment/texts/prose.txt"), "utf8").replace(/\s+/g, " ");

/** Returns the CPU seconds that the work costs Chromium's renderer processes. It needs Linux. */
async function inBrowser(page, work) {
  const { userDataDir } = (await page.driver.getCapabilities()).get("chrome");
  const spent = () =>
    execFileSync("pgrep", ["-f", `type=renderer.*${userDataDir}`], { encoding: "utf8" })
      .match(/\d+/g)
      .flatMap((pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15))
      .reduce((sum, ticks) => sum + ticks / 100, 0);
  const before = spent();
  await work();
  return spent() - before;
}

function natively(args, input) {
  const { stderr } = spawnSync(
    "bash",
    ["-c", 'TIMEFORMAT="%U %S"; time GOMAXPROCS=1 "$@" >/dev/null 2>&1', "-", binary, ...args],
    { input, encoding: "utf8" },
  );
  return stderr.split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
}

/** Prints the median of each side. The native side is not charged with starting up, which a trivial input measures. */
async function compare(page, name, work, args, input, trivial) {
  const [browser, native] = [[], []];
  for (let i = 0; i < rounds; i++) {
    browser.push(await inBrowser(page, work));
    native.push(natively(args, input) - natively(args, trivial));
  }
  const [b, n] = [browser, native].map((times) => times.sort((x, y) => x - y)[rounds >> 1]);
  console.log(`| ${name} | ${n.toFixed(2)} | ${b.toFixed(2)} | ${(b / n).toFixed(1)}× |`);
}

const solving = (name, count, length, mode, ...recipe) => {
  const texts = prose.match(new RegExp(`\\S.{${length - 1}}\\S*`, "g")).slice(0, count);
  const puzzle = cli(["puzzle", "--lines", "--seed", "1", ...recipe], texts.join("\n")).toString();
  return site.visit(
    `solve.html#${new URLSearchParams({ puzzle, lines: "on", language: "en", top: "1", timeout: "" })}`,
    async (page) => {
      const press = async (button) => {
        await page.click(button);
        assert.equal(await settled(page, "#solve-task"), "done");
      };
      await press(`[value=${mode}]`); // loads the model
      const args = ["solve", "--lines", "--lang", "en", ...(mode === "exact" ? ["--exact"] : [])];
      await compare(page, `${name}, ${texts.length} puzzles of ${length} characters`, () => press("#solve"), args, puzzle, "\n");
    },
  );
};

console.log("| Work | Native | Browser | Ratio |\n|---|---|---|---|");
await solving("solve with spaces", 20, 30, "solver");
await solving("solve with spaces", 20, 100, "solver");
await solving("solve without spaces", 8, 100, "solver", "--groups");
await solving("exact, order 3", 20, 60, "exact");

const [long, tiny] = [Buffer.alloc(65_536, prose), "x"].map((message) => cli(["encrypt", "-k", keyFile], message));
await site.visit("encrypt.html", async (page) => {
  await loadKey(page, key);
  await decryptFile(page, "tiny", tiny); // loads the model
  let n = 0;
  const work = async () => assert.equal((await decryptFile(page, `long-${n++}`, long)).data.length, 65_536);
  await compare(page, "decrypt 64 KiB", work, ["decrypt", "--backend", "cpu", "-k", keyFile], long, tiny);
});
await site.close();
