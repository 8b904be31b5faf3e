import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { decryptFile, encryptFile, loadKey, startEncrypting } from "./encrypt-page.js";
import {
  asNotepad,
  chooseFile,
  cli,
  clipboard,
  downloadFrom,
  dropFile,
  endsAWorker,
  isOnScreen,
  key,
  keyFile,
  pageWidth,
  phone,
  root,
  scratchFile,
  settled,
  site,
} from "./harness.js";

const noise = (length) => createHash("shake256", { outputLength: length }).digest();

test("a typed message is animated from noise to itself, and opens in the command line", () =>
  site.visit("encrypt.html", async (page) => {
    const message = `<img src=x onerror="alert(1)"></pre><b>¿Mañana</b> a las 9? 密`;
    await page.fill("#message", message);
    await page.click("#encrypt");
    assert.equal(await settled(page, "#encrypt-task"), "done");
    assert.equal(await page.textContent("#animation-text"), message);
    await page.fill("#animation-step", "0");
    assert.match(await page.textContent("#animation-caption"), /^Untuned/);
    assert.notEqual(await page.textContent("#animation-text"), message);

    await page.click("#sealed-try");
    assert.equal(await settled(page, "#decrypt-task"), "done");
    assert.equal(await page.textContent("#opened-text"), message);
    assert.equal(await page.locator("main img, main pre b").count(), 0);

    const saved = scratchFile("page.key", (await downloadFrom(page, "#key-save-now")).data);
    for (const button of ["#sealed-save", "#sealed-save-text"]) {
      assert.equal(cli(["decrypt", "-k", saved], (await downloadFrom(page, button)).data).toString(), message);
    }
    assert.equal(await page.url(), `${site.base}encrypt.html`);
    assert.deepEqual(
      site.requests.filter((url) => !/\/(encrypt\.html|icon\.svg|sw\.js|assets\/[\w.-]+)$/.test(url) || url.includes("ngram")),
      [],
    );
  }));

test("files pass between the command line and the page, byte for byte", () =>
  site.visit("encrypt.html", async (page) => {
    assert.equal(await loadKey(page, asNotepad(key)), "done");
    const files = { empty: Buffer.alloc(0), "<i>notes.txt": asNotepad("one\ntwo"), "two-groups.bin": noise(16_500) };
    for (const [name, contents] of Object.entries(files)) {
      await encryptFile(page, name, contents);
      assert.deepEqual(cli(["decrypt", "-k", keyFile], (await downloadFrom(page, "#sealed-save")).data), contents, name);
      assert.deepEqual((await decryptFile(page, `${name}.lmc`, cli(["encrypt", "-k", keyFile], contents))).data, contents, name);
    }
    const armored = cli(["encrypt", "-a", "-k", keyFile], noise(100)).toString();
    assert.deepEqual(await decryptFile(page, "photo.jpg.lmc.txt", asNotepad(armored)), { name: "photo.jpg", data: noise(100) });
  }));

test("the format's vectors", () =>
  site.visit("encrypt.html", async (page) => {
    const vectors = path.join(root, "shared/vectors");
    const errors = {
      format: /^Not a valid ciphertext/,
      key: /^Wrong key/,
      damaged: /^The ciphertext is damaged/,
      digest: /digest/,
      model: /^Wrong model/,
    };
    const index = ["v1", "v2"].flatMap((folder) =>
      JSON.parse(fs.readFileSync(path.join(vectors, folder, "index.json"))).map((vector) => ({ ...vector, folder })),
    );
    assert.ok(index.length > 40);
    for (const vector of index) {
      await page.check(`[name=secret][value=${vector.passphrase ? "passphrase" : "key"}]`);
      await page.fill(vector.passphrase ? "#passphrase" : "#key", vector.passphrase ?? vector.key);
      const { data, error } = await decryptFile(page, vector.name, fs.readFileSync(path.join(vectors, vector.folder, `${vector.name}.lmc`)));
      if (vector.model !== "tiny") assert.match(error, /only the model tiny/, vector.name);
      else if (vector.expect !== "success") assert.match(error, errors[vector.expect], vector.name);
      else assert.equal(error ?? createHash("sha256").update(data).digest("hex"), vector.released_sha256, vector.name);
    }
  }));

test("a wrong key is refused, and the output under a wrong key shows only when asked", () =>
  site.visit("encrypt.html", async (page) => {
    const message = "Meet me by the old mill at ten.";
    await page.click("#key-new");
    await settled(page, "#key-task");
    await page.fill("#ciphertext", cli(["encrypt", "-a", "-k", keyFile], message).toString());
    await page.click("#decrypt");
    assert.equal(await settled(page, "#decrypt-task"), "failed");
    assert.match(await page.innerText("#decrypt-task"), /^Wrong key/);
    assert.equal(await page.isVisible("#guess-text"), false);
    await page.click("#guess summary");
    const first = await page.locator("#guess-text:not(:empty)").evaluate((text) => text.textContent, null, "visible");
    await page.click("#guess-again");
    await settled(page, "#guess-task");
    const second = await page.textContent("#guess-text");
    assert.equal(new Set([message, first, second, ""]).size, 4);

    await dropFile(page, "#secret-panel", "right.key", key);
    await page.getByText("Using the key in right.key").waitFor();
    assert.equal(await page.innerText("#decrypt-result"), "");
    await page.click("#decrypt");
    await settled(page, "#decrypt-task");
    assert.equal(await page.textContent("#opened-text"), message);
  }));

test("bad input gets an error that names the cause", () =>
  site.visit("encrypt.html", async (page) => {
    const shows = (selector, text) => page.locator(`${selector} .error`).filter({ hasText: text }).waitFor();
    await loadKey(page, "shopping list");
    await shows("#key-task", "holds no lmcipher key");
    await page.fill("#key", key.trim().slice(0, -2));
    await page.click("#encrypt");
    await shows("#encrypt-task", "mistyped or cut short");
    await chooseFile(page, "message-choose", "big.bin", Buffer.alloc(4_000_001));
    await shows("#encrypt-task", "limit of 4 MB");

    await page.check("[name=secret][value=passphrase]");
    await page.fill("#passphrase", "one thing");
    await page.fill("#passphrase-again", "another");
    await page.click("#encrypt");
    await shows("#encrypt-task", "same passphrase");
    assert.match((await decryptFile(page, "keyed", cli(["encrypt", "-k", keyFile], "x"))).error, /encrypted with a key/);
  }));

test("long work shows progress, only Cancel or a new message ends it, and the page says so", () =>
  site.visit("encrypt.html", async (page) => {
    await startEncrypting(page, "long", noise(3_000_000));
    await page
      .locator("#encrypt-task")
      .getByText(/Memorised .* of 3 MB/)
      .waitFor();
    assert.match(await page.innerText("#animation-caption"), /of the first 256 bytes right/);
    await chooseFile(page, "message-choose", "big.bin", Buffer.alloc(4_000_001));
    await page.locator("#encrypt-task .error").getByText("limit of 4 MB").waitFor();
    await page.click("#encrypt");
    assert.match(await page.innerText("#encrypt-task"), /^Memorised .* of 3 MB/);

    await endsAWorker(page, () => page.locator("#encrypt-task").getByRole("button", { name: "Cancel" }).press("Enter"));
    assert.equal(await settled(page, "#encrypt-task"), "cancelled");
    assert.equal(await page.isVisible("#sealed"), false);
    assert.equal(await page.isVisible("#animation"), false);

    await page.click("#encrypt");
    await page.locator("#message-file").getByRole("button", { name: "Remove" }).click();
    assert.equal(await page.innerText("#encrypt-task"), "Stopped, because the message changed.");
    await encryptFile(page, "short", "still working");
  }));

test("armor is found inside a quoted mail, and a key file may hold several keys", () =>
  site.visit("encrypt.html", async (page) => {
    const quoted = cli(["encrypt", "-a", "-k", keyFile], "See you at ten.").toString().replace(/^/gm, "> ");
    await loadKey(page, key + cli(["keygen"]));
    assert.equal(await page.innerText("#key-task"), "Using the 2 keys in my.key.");
    await page.fill("#ciphertext", `Hello,\n\nOn Monday you wrote:\n${quoted}\n-- \nAlice`);
    await page.click("#decrypt");
    await settled(page, "#decrypt-task");
    assert.equal(await page.textContent("#opened-text"), "See you at ten.");
    assert.equal((await downloadFrom(page, "#key-save")).data.toString().match(/SECRET-KEY/g).length, 2);
    await page.click("#encrypt");
    await settled(page, "#encrypt-task");
    assert.match(await page.innerText("#encrypt-task .error"), /holds 2 keys/);
  }));

test("a long text is copied whole, even by hand, and downloads with an extension", () =>
  site.visit("encrypt.html", async (page) => {
    const message = "All work and no play. ".repeat(1000);
    await loadKey(page, key);
    await encryptFile(page, "notes", message);
    await page.locator("#sealed-text").selectText();
    await page.keyboard.press("Control+c");
    const copied = await clipboard(page);
    assert.ok(copied.length > (await page.textContent("#sealed-text")).length);
    assert.equal(cli(["decrypt", "-k", keyFile], copied).toString(), message);

    await page.click("#sealed-try");
    await settled(page, "#decrypt-task");
    await page.locator("#opened-text").selectText();
    await page.keyboard.press("Control+c");
    assert.equal(await clipboard(page), message);
    assert.equal((await downloadFrom(page, "#opened-save")).name, "notes.txt");
  }));

test("on a phone, results come into view and long file names do not widen the page", () =>
  site.visit(
    "encrypt.html",
    async (page) => {
      const name = "a_very_long_name".repeat(12);
      await chooseFile(page, "key-load", name, key);
      await settled(page, "#key-task");
      await encryptFile(page, name, "hello");
      assert.ok(await isOnScreen(page.locator("#sealed-text")));
      await page.click("#sealed-try");
      await settled(page, "#decrypt-task");
      assert.ok(await isOnScreen(page.locator("#opened-text")));
      assert.equal(await pageWidth(page), phone.width);
    },
    { viewport: phone },
  ));

for (const [file, firstControl] of [
  ["index.html", ".card"],
  ["encrypt.html", "#secret-panel"],
]) {
  test(`${file} says on its first screen that it is not for real secrets`, () =>
    site.visit(
      file,
      async (page) => {
        const caveat = page.locator(".caveat");
        assert.match(await caveat.innerText(), /model adds no security.*nothing here has been audited.*keep real secrets in/i);
        assert.ok(await isOnScreen(caveat));
        assert.ok((await caveat.boundingBox()).y < (await page.locator(firstControl).first().boundingBox()).y);
      },
      { viewport: phone },
    ));
}
