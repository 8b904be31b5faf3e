// Runs every test file in one process, so that they share a browser.
import fs from "node:fs";
import { describe } from "node:test";
import "./harness.js";

for (const file of fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.js"))) {
  describe(file, () => import(`./${file}`));
}
