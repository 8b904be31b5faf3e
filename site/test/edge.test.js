// A ciphertext from the page opens in the Cloudflare Worker, which runs in workerd.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startWorker } from "../../wasm/worker/test/harness.js";
import { encryptFile } from "./encrypt-page.js";
import { downloadFrom, site } from "./harness.js";

test("the Worker decrypts what the page encrypts", async (t) => {
  const message = Buffer.from(Array.from({ length: 700 }, (_, i) => (i * i + (i >> 2)) % 256));
  await site.visit("encrypt.html", async (page) => {
    await encryptFile(page, "bytes.bin", message);
    const worker = await startWorker({ key: (await downloadFrom(page, "#key-save")).data.toString() });
    t.after(() => worker.close());
    for (const button of ["#sealed-save", "#sealed-save-text"]) {
      const response = await worker.decrypt((await downloadFrom(page, button)).data);
      assert.equal(response.status, 200);
      assert.deepEqual(Buffer.from(await response.arrayBuffer()), message);
    }
  });
});
