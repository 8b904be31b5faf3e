// The variant compact, on the Encrypt and Learn pages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encryptFile, loadKey } from "./encrypt-page.js";
import { cli, downloadFrom, key, keyFile, pageWidth, phone, settled, site } from "./harness.js";

test("Encrypt's option gives a smaller ciphertext that the command line opens, and each character's cost", () =>
  site.visit(
    "encrypt.html",
    async (page) => {
      await loadKey(page, key);
      const message = "There was nothing in the house but the 密 <img src=x> and the table.";
      await page.fill("#message", message);
      const encrypt = async () => {
        await page.click("#encrypt");
        assert.equal(await settled(page, "#encrypt-task"), "done");
        return (await downloadFrom(page, "#sealed-save")).data;
      };
      const sealed = await encrypt();
      assert.equal(await page.isVisible("#costs"), false);

      await page.check("#compact");
      assert.equal(await page.isVisible("#sealed"), false);
      assert.equal(await page.isVisible("#compact-warning"), true);
      const compact = await encrypt();
      assert.ok(compact.length < sealed.length);
      assert.equal(JSON.parse(cli(["inspect", "--json"], compact)).variant, "compact");
      assert.equal(cli(["decrypt", "-k", keyFile], compact).toString(), message);
      assert.equal(await page.isVisible("#animation"), false);

      assert.deepEqual(await page.locator("#costs .character b").allTextContents(), [...message]);
      const bits = await page.locator("#costs .character small").allTextContents();
      assert.equal(bits[message.indexOf("ng in") + 1], "0");
      assert.match(await page.innerText("#costs .costliest"), /surprises: “密”/);
      assert.equal(await page.locator("#costs img").count(), 0);

      await encryptFile(page, "long.bin", Buffer.alloc(600, 0xfe));
      assert.match(await page.innerText("#costs-total"), /^The first 256 bytes/);
      assert.equal(await pageWidth(page), phone.width);
    },
    { viewport: phone },
  ));

test("Learn's figure shows compact following the cross-entropy, and sealed only the length", () =>
  site.visit(
    "learn.html",
    async (page) => {
      const demo = page.locator("#sizes");
      const after = async (action) => {
        await action;
        assert.equal(await settled(page, "#sizes .quick"), "done");
        const [text, entropy, compact, sealed] = (await demo.locator("dd b").allTextContents()).map((n) => parseInt(n.replace(",", "")));
        return { text, entropy, compact, sealed };
      };
      const prose = await after(demo.getByRole("button", { name: "Prose" }).click());
      assert.ok(prose.entropy < prose.compact && prose.compact < prose.text && prose.text < prose.sealed, JSON.stringify(prose));
      assert.equal(prose.sealed, cli(["encrypt", "-k", keyFile], await demo.getByRole("textbox").inputValue()).length);

      const backwards = await after(demo.getByRole("button", { name: "Backwards" }).click());
      assert.ok(backwards.entropy > prose.entropy && backwards.compact > prose.compact);
      assert.equal(backwards.sealed, prose.sealed);
      assert.equal(await pageWidth(page), phone.width);

      assert.equal((await after(demo.getByRole("textbox").fill("é!"))).text, 3);
      assert.equal((await after(demo.getByRole("textbox").fill(""))).entropy, 0);
      await demo.getByRole("textbox").fill("a".repeat(1001));
      assert.equal(await settled(page, "#sizes .quick"), "failed");
      assert.match(await demo.innerText(), /at most 1000/);
    },
    { viewport: phone },
  ));
