// The pages work under the headers of "lmcipher serve", which a plain host does not send.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, cli, dist, downloadFrom, keyFile, settled, site } from "./harness.js";
import { assertStoresOnly, controlled, hasStored } from "./offline-page.js";

test("lmcipher serve's content policy lets every page work, offline too, and its endpoint's answers are never stored", async (t) => {
  const token = "test-token-".repeat(4);
  const server = spawn(binary, ["serve", "-k", keyFile, "--listen", "127.0.0.1:0"], {
    stdio: ["ignore", "ignore", "pipe"],
    env: { ...process.env, LMCIPHER_TOKEN: token },
  });
  t.after(() => server.kill("SIGKILL"));
  let upstream;
  for await (const line of createInterface(server.stderr)) {
    if ((upstream = /listening on (\S+)/.exec(line)?.[1])) break;
  }
  const use = async (page) => {
    await controlled(page);
    await page.goto(`${site.base}learn.html`);
    assert.equal(await settled(page, "#toy .quick"), "done");
    await page.goto(`${site.base}solve.html#puzzle=Tnyyvn+rfg+bzavf+qvivfn&language=la`);
    await page.click("#solve");
    assert.equal(await settled(page, "#solve-task"), "done");
    assert.equal(JSON.parse((await downloadFrom(page, "#save-json")).data).plaintext, "Gallia est omnis divisa");

    const ask = ([url, request]) =>
      fetch(url, request).then(
        (response) => response.text(),
        () => "unreachable",
      );
    const body = cli(["encrypt", "-a", "-k", keyFile], "at noon").toString();
    assert.equal(
      await page.evaluate(ask, ["v1/decrypt", { method: "POST", headers: { authorization: `Bearer ${token}` }, body }]),
      "at noon",
    );
    assert.notEqual(await page.evaluate(ask, ["healthz"]), "unreachable");
    await hasStored(page, "la-", "en-");
    await assertStoresOnly(page, dist, ["en", "la"]);

    site.down = true;
    assert.equal(await page.evaluate(ask, ["healthz"]), "unreachable");
    await page.goto(`${site.base}encrypt.html`);
    await page.click("#key-new");
    assert.equal(await settled(page, "#key-task"), "done");
  };
  await site.visit("", use, { upstream, serviceWorker: true });
});
