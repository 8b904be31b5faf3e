// A user's project outside the checkout, with the packed tarball installed in it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { scratchFile } from "../../../site/test/harness/command.js";

export const source = path.resolve(import.meta.dirname, "..");
export const project = path.dirname(scratchFile("package.json", '{ "type": "module" }'));
export const installed = path.join(project, "node_modules/lmcipher");

const { version } = JSON.parse(fs.readFileSync(path.join(source, "package.json")));
const tarball = path.join(source, `build/lmcipher-${version}.tgz`);
execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], { cwd: project });

/** Writes a file of the project, and returns its path. */
export function write(name, contents) {
  fs.writeFileSync(path.join(project, name), contents);
  return path.join(project, name);
}

/** The example of the package's README. */
export const [, example] = /```js\n(.*?)```/s.exec(fs.readFileSync(path.join(installed, "README.md"), "utf8"));

/** The example, then an expression that sums up what it did, and that expression's value. */
export const summary = '[new TextDecoder().decode(bytes), cipher, plaintext].join("|")';
export const expectedSummary = "hello|substitution|The coffee is in the blue tin.";

/** A message that takes seconds to encrypt, so that helpers join in. */
export const longMessage = "The tide is out at six, señor. ".repeat(1500);
