// The pages work under the headers of "lmcipher serve", which a plain host does not send.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, downloadFrom, settled, site } from "./harness.js";

test("lmcipher serve's content policy lets every page work", async (t) => {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "ignore", "pipe"] });
  t.after(() => server.kill("SIGKILL"));
  let upstream;
  for await (const line of createInterface(server.stderr)) {
    if ((upstream = /listening on (\S+)/.exec(line)?.[1])) break;
  }
  const use = async (page) => {
    await page.goto(`${site.base}learn.html`);
    assert.equal(await settled(page, "#toy .quick"), "done");
    await page.goto(`${site.base}solve.html#puzzle=Tnyyvn+rfg+bzavf+qvivfn&language=la`);
    await page.click("#solve");
    assert.equal(await settled(page, "#solve-task"), "done");
    assert.equal(JSON.parse((await downloadFrom(page, "#save-json")).data).plaintext, "Gallia est omnis divisa");
  };
  await site.visit("", use, { upstream });
});
