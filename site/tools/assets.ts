// The large files: the Go core and the language models, gzipped and named by content.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import type { Asset, Manifest } from "../src/core/protocol";

const root = path.resolve("..");
const cache = path.resolve("node_modules/.cache/lmcipher");
/** The most that the gzipped core may weigh: a few seconds of a slow mobile connection. */
const maxCoreBytes = 4_000_000;

const digest = (data: string | Buffer) => createHash("sha256").update(data).digest("hex").slice(0, 12);

function go(...args: string[]): string {
  return execFileSync(path.join(root, "wasm/go.sh"), args, {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();
}

/** Copies a file into the site, gzipped, so that even a host that compresses nothing sends it small. */
function pack(file: string, name: string, out: string): Asset {
  const raw = fs.readFileSync(file);
  const { name: stem, ext } = path.parse(name);
  const url = `${stem}-${digest(raw)}${ext}.gz`;
  // Only the latest version of each file is cached, so that the cache does not grow.
  const cacheFolder = path.join(cache, digest(out), name);
  const packed = path.join(cacheFolder, url);
  if (!fs.existsSync(packed)) {
    fs.rmSync(cacheFolder, { recursive: true, force: true });
    fs.mkdirSync(cacheFolder, { recursive: true });
    fs.writeFileSync(packed, gzipSync(raw));
  }
  fs.copyFileSync(packed, path.join(out, "assets", url));
  return { url, packedBytes: fs.statSync(packed).size, bytes: raw.length };
}

/** Replaces a file in assets/ by its gzipped form. */
export function packInPlace(name: string, out: string): Asset {
  const file = path.join(out, "assets", name);
  const asset = pack(file, name, out);
  fs.rmSync(file);
  return asset;
}

/** Compiles the core. Its version is a digest of the calls that it offers. */
function compileCore(out: string, keep: boolean): { wasm: string; version: string } {
  const wasm = path.join(cache, `${digest(out)}.wasm`);
  const versionFile = `${wasm}.version`;
  if (!keep || !fs.existsSync(versionFile)) {
    const folder = path.join(root, "wasm/browser");
    const version = digest(
      Buffer.concat(
        fs
          .readdirSync(folder)
          .filter((f) => f.endsWith(".go"))
          .map((f) => fs.readFileSync(path.join(folder, f))),
      ),
    );
    go("build", "-trimpath", "-buildvcs=false", `-ldflags=-s -w -X main.version=${version}`, "-o", wasm, "./wasm/browser");
    fs.writeFileSync(versionFile, version);
  }
  return { wasm, version: fs.readFileSync(versionFile, "utf8") };
}

export function buildAssets(out: string, keepCore: boolean): Manifest {
  const { wasm, version } = compileCore(out, keepCore);
  const core = pack(wasm, "core.wasm", out);
  if (core.packedBytes > maxCoreBytes)
    throw new Error(`the core is ${core.packedBytes} bytes gzipped, over its limit of ${maxCoreBytes}`);

  const languages: Record<string, Asset> = {};
  const models = path.join(root, "shared/models");
  for (const code of fs.readdirSync(models)) {
    const file = path.join(models, code, `${code}.ngram`);
    if (fs.existsSync(file)) languages[code] = pack(file, `${code}.ngram`, out);
  }
  return { version, core, languages };
}

/** The credits, and the licences of the core's modules and of the given npm packages. */
export const notices = (folders: string[]): Buffer =>
  execFileSync("go", ["run", "-trimpath", "./native/tools/release", "site-notices", ...folders], {
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
  });

/** The folder of the toolchain that compiled the core, whose wasm_exec.js must be shipped with it. */
export const goRoot = () => go("env", "GOROOT");
