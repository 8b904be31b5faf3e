// Keys and passphrases on the Encrypt page: none is lost, and no ciphertext is offered that the one on screen cannot open.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encryptFile, loadKey, startEncrypting } from "./encrypt-page.js";
import {
  answerDialog,
  browserName,
  cli,
  clipboard,
  downloadFrom,
  endsAWorker,
  scratchFile,
  setClipboard,
  settled,
  site,
} from "./harness.js";

const otherKey = cli(["keygen"]).toString();

const decryptWith = (keys, ciphertext) => cli(["decrypt", "-k", scratchFile("saved.key", keys)], ciphertext).toString();

const asksBeforeLeaving = (page) => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

test("the page asks before leaving from when a new key has encrypted until it is saved", (t) =>
  site.visit("encrypt.html", async (page) => {
    await page.click("#key-new");
    await settled(page, "#key-task");
    assert.equal(await asksBeforeLeaving(page), false);
    await encryptFile(page, "note", "hello");
    assert.equal(await loadKey(page, "shopping list"), "failed");
    assert.equal(await asksBeforeLeaving(page), true);
    await t.test("the browser puts the question", { skip: browserName === "webkit" && "WebKitGTK's driver answers it by itself" }, async () => {
      const asked = await page.nextEvent("userPromptOpened");
      await page.evaluate(() => void setTimeout(() => location.reload()));
      const { type, context } = await asked();
      assert.equal(type, "beforeunload");
      await (await page.driver.getBidi()).send({ method: "browsingContext.handleUserPrompt", params: { context, accept: false } });
    });

    await downloadFrom(page, "#key-save");
    assert.equal(await asksBeforeLeaving(page), false);
  }));

test("a pasted key may be only on the clipboard, so it counts as unsaved unless a file has held it", () =>
  site.visit("encrypt.html", async (page) => {
    await loadKey(page, otherKey);
    await page.fill("#key", otherKey);
    await encryptFile(page, "first", "one");
    assert.equal(await asksBeforeLeaving(page), false);

    await page.fill("#key", cli(["keygen"]).toString());
    assert.equal(await asksBeforeLeaving(page), false);
    await encryptFile(page, "second", "two");
    assert.deepEqual([await asksBeforeLeaving(page), await page.isVisible("#key-reminder")], [true, true]);
    const ciphertext = (await downloadFrom(page, "#sealed-save")).data;
    await page.fill("#key", "");
    const saved = (await downloadFrom(page, "#key-save-replaced")).data.toString();
    assert.equal(decryptWith(saved, ciphertext), "two");

    await page.fill("#key", saved);
    await encryptFile(page, "third", "three");
    assert.equal(await asksBeforeLeaving(page), false);
  }));

test("a key that has encrypted is not replaced unasked, and can still be saved afterwards", () =>
  site.visit("encrypt.html", async (page) => {
    await encryptFile(page, "first", "one");
    const first = (await downloadFrom(page, "#sealed-save")).data;
    const before = await page.inputValue("#key");
    await answerDialog(page, () => page.click("#key-new"), "dismiss");
    assert.equal(await page.inputValue("#key"), before);
    assert.equal(await page.isVisible("#key-replaced"), false);

    await answerDialog(page, () => page.click("#key-new"), "accept");
    await page.locator("#key-replaced").waitFor();
    await encryptFile(page, "second", "two");
    const second = (await downloadFrom(page, "#sealed-save")).data;
    await page.fill("#key", otherKey);
    assert.equal(await asksBeforeLeaving(page), true);

    const { data } = await downloadFrom(page, "#key-save-replaced");
    assert.deepEqual([decryptWith(data, first), decryptWith(data, second)], ["one", "two"]);
    assert.equal(await page.isVisible("#key-replaced"), false);
    assert.equal(await asksBeforeLeaving(page), false);
  }));

test("the masked key is copied and cut as itself, which does not count as saving it", () =>
  site.visit("encrypt.html", async (page) => {
    await encryptFile(page, "note", "hello");
    const key = await page.inputValue("#key");
    assert.match(key, /^LMCIPHER-SECRET-KEY/);
    await page.click("#key-copy");
    await page.getByText("Copied").waitFor();
    assert.equal(await clipboard(page), key);
    for (const keys of ["Control+c", "Control+x"]) {
      await setClipboard(page, "something else");
      await page.locator("#key").selectText();
      await page.keyboard.press(keys);
      assert.equal(await clipboard(page), key, keys);
    }
    assert.equal(await page.inputValue("#key"), "");
    assert.equal(await page.isVisible("#key-replaced"), true);
    assert.equal(await asksBeforeLeaving(page), true);
  }));

test("Save works during an encryption, and everything works after Cancel with no server", () =>
  site.visit("encrypt.html", async (page) => {
    await startEncrypting(page, "long", Buffer.alloc(3_000_000, "lighthouse"));
    await page.locator("#animation").waitFor();
    const during = (await downloadFrom(page, "#key-save")).data;
    assert.equal(await page.getAttribute("#encrypt-task", "data-state"), "running");
    assert.equal(await asksBeforeLeaving(page), true);

    site.down = true;
    await endsAWorker(page, () => page.getByRole("button", { name: "Cancel" }).click());
    assert.equal(await asksBeforeLeaving(page), false);
    assert.deepEqual((await downloadFrom(page, "#key-save")).data, during);
    await encryptFile(page, "short", "hello");
    assert.equal(decryptWith(during, (await downloadFrom(page, "#sealed-save")).data), "hello");
  }));

test("saving a mistyped key says that it will not work", () =>
  site.visit("encrypt.html", async (page) => {
    await page.fill("#key", otherKey.trim().slice(0, -2));
    await downloadFrom(page, "#key-save");
    assert.match(await page.innerText("#key-task .error"), /will not work.*mistyped/);
  }));

test("a ciphertext is on offer only while the secret on screen opens it", () =>
  site.visit("encrypt.html", async (page) => {
    const offered = async () => [await page.isVisible("#sealed-save"), await page.isVisible("#sealed-outdated")];
    await encryptFile(page, "note", "hello");
    await page.check("[name=secret][value=passphrase]");
    assert.deepEqual(await offered(), [false, true]);
    await page.check("[name=secret][value=key]");
    assert.deepEqual(await offered(), [true, false]);
    await page.fill("#key", otherKey);
    assert.deepEqual(await offered(), [false, true]);
    await page.click("#encrypt-again");
    await settled(page, "#encrypt-task");
    assert.equal(decryptWith(otherKey, (await downloadFrom(page, "#sealed-save")).data), "hello");
  }));

test("a passphrase can be shown, draws a warning if it is weak, and is submitted by Enter", () =>
  site.visit("encrypt.html", async (page) => {
    await page.check("[name=secret][value=passphrase]");
    for (const [passphrase, weak] of [
      ["tundra maple oyster violin copper", false],
      ["a".repeat(40), true],
      ["a", true],
    ]) {
      await page.fill("#passphrase", passphrase);
      assert.equal(await page.isVisible("#passphrase-weak"), weak, passphrase);
    }
    await page.click("#passphrase-show");
    assert.equal(await page.getAttribute("#passphrase", "type"), "text");

    await page.press("#passphrase", "Enter");
    await page.keyboard.type("a\n");
    assert.equal(await settled(page, "#encrypt-task"), "done");
    assert.match(await page.innerText("#encrypt-task"), /passphrase is weak/);
    await page.fill("#ciphertext", await page.textContent("#sealed-text"));
    await page.press("#passphrase", "Enter");
    assert.equal(await settled(page, "#decrypt-task"), "done");

    await page.fill("#passphrase", "ab");
    assert.equal(await page.isVisible("#sealed-save"), false);
    assert.match(await page.innerText("#sealed-outdated"), /^The passphrase that encrypted/);
  }));

test("a second Encrypt gives up no work for a passphrase that is refused, and says when it starts again", () =>
  site.visit("encrypt.html", async (page) => {
    const retype = async (first, second) => {
      await page.fill("#passphrase", first);
      await page.fill("#passphrase-again", second);
    };
    await page.check("[name=secret][value=passphrase]");
    await retype("one", "one");
    await encryptFile(page, "short", "hello");
    await retype("two", "one");
    await page.click("#encrypt");
    await retype("one", "one");
    assert.equal(await page.isVisible("#sealed-save"), true);

    await startEncrypting(page, "long", Buffer.alloc(3_000_000, "lighthouse"));
    await retype("two", "one");
    await page.click("#encrypt");
    assert.match(await page.innerText("#encrypt-task .error"), /same passphrase/);
    assert.equal(await page.getAttribute("#encrypt-task", "data-state"), "running");
    await retype("two", "two");
    await page.click("#encrypt");
    assert.match(await page.innerText("#encrypt-task"), /Started again, because the secret changed/);
  }));
