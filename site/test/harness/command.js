// The command line, and files for it and for the pages.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../../..");
export const binary = process.env.LMCIPHER ?? path.join(root, "bin/lmcipher-site");

/** Runs the command line, and returns its standard output. */
export const cli = (args, input) => execFileSync(binary, args, { input, stdio: "pipe", maxBuffer: 1 << 28 });

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "lmcipher-site-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** Returns the path of a file in a new folder, which lasts until the tests end. It writes the contents, if any are given. */
export function scratchFile(name, contents) {
  const file = path.join(fs.mkdtempSync(path.join(scratch, "file-")), name);
  if (contents !== undefined) fs.writeFileSync(file, contents);
  return file;
}

/** A key that the command line made: its text, and a file that holds it. */
export const key = cli(["keygen"]).toString();
export const keyFile = scratchFile("cli.key", key);

/** Text as Windows Notepad's "Unicode" saves it. */
export const asNotepad = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}\r\n\r\n`, "utf16le");
