// Runs the named test files, or else all of them, in one process, so that they share a browser.
import fs from "node:fs";
import { describe } from "node:test";
import "./harness.js";

const named = process.argv.slice(2);
const files = named.length > 0 ? named : fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.js"));
for (const file of files) describe(file, () => import(`./${file}`));
