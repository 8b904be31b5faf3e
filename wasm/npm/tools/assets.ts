// The files that are loaded on demand: the Go core, its worker's script and the language models.
// They go in build/lmcipher/, gzipped and named by content, and build/manifest.js lists them.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Plugin } from "esbuild";

export const root = path.resolve("../..");

/**
 * The folder has the package's name, so that "lmcipher/FILE" is both the file's URL relative to the code and
 * a module name that the package exports. Vite's dev server moves the code, and then finds the file by that name.
 */
export const assetFolder = "lmcipher";
const out = path.join("build", assetFolder);

/** The oldest browsers that have wasm SIMD and DecompressionStream, and the oldest Node that is supported. */
export const target = ["chrome114", "firefox121", "safari16.4", "node20"];

/** The most that the gzipped core may weigh: a few seconds of a slow mobile connection. */
const maxCoreBytes = 4_000_000;

const digest = (data: Uint8Array) => createHash("sha256").update(data).digest("hex").slice(0, 12);

/** Runs a command in the repository's root, and returns its output. */
export const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

interface Stored {
  file: string;
  packedBytes: number;
  bytes: number;
}

/** Writes an asset gzipped, so that even a host that compresses nothing sends it small. An unchanged one is kept. */
function store(name: string, contents: Uint8Array): Stored {
  const { name: stem, ext } = path.parse(name);
  const file = `${stem}-${digest(contents)}${ext}.gz`;
  const stored = path.join(out, file);
  if (!fs.existsSync(stored)) {
    fs.writeFileSync(`${stored}.part`, gzipSync(contents));
    fs.renameSync(`${stored}.part`, stored);
  }
  return { file, packedBytes: fs.statSync(stored).size, bytes: contents.length };
}

/** Compiles the core. Its version is a digest of the calls that it offers. */
function compileCore(keep: boolean): { wasm: Buffer; version: string } {
  const wasm = path.resolve("build/core.wasm");
  const versionFile = `${wasm}.version`;
  if (!keep || !fs.existsSync(versionFile)) {
    const folder = path.join(root, "wasm/browser");
    const sources = fs.readdirSync(folder).filter((name) => name.endsWith(".go"));
    const version = digest(Buffer.concat(sources.map((name) => fs.readFileSync(path.join(folder, name)))));
    run("wasm/go.sh", "build", "-trimpath", "-buildvcs=false", `-ldflags=-s -w -X main.version=${version}`, "-o", wasm, "./wasm/browser");
    fs.writeFileSync(versionFile, version);
  }
  return { wasm: fs.readFileSync(wasm), version: fs.readFileSync(versionFile, "utf8") };
}

/**
 * Supplies, as the module "go-glue", the wasm_exec.js of the toolchain that compiled the core.
 * Its real path would get into the hashes, and differs between machines.
 */
const goGlue: Plugin = {
  name: "go-glue",
  setup(hooks) {
    hooks.onResolve({ filter: /^go-glue$/ }, () => ({ path: "wasm_exec.js", namespace: "go" }));
    hooks.onLoad({ filter: /^/, namespace: "go" }, () => ({
      contents: fs.readFileSync(path.join(run("wasm/go.sh", "env", "GOROOT").trim(), "lib/wasm/wasm_exec.js")),
    }));
  },
};

async function bundleWorker(version: string): Promise<Buffer> {
  const { outputFiles } = await build({
    entryPoints: ["src/bridge/worker.ts"],
    bundle: true,
    minify: true,
    write: false,
    target,
    plugins: [goGlue],
    define: { CORE: JSON.stringify({ version }) },
  });
  return Buffer.concat(outputFiles.map(({ contents }) => contents));
}

/**
 * Writes the module that src/bridge/manifest.d.ts describes. Each URL is a literal, which is the form that bundlers
 * follow. Its query keeps Vite from turning a small file into a data: URL, which a content policy may refuse.
 */
function writeManifest(core: Stored, worker: Stored, languages: [string, Stored][]) {
  const asset = ({ file, packedBytes, bytes }: Stored) =>
    `{ url: new URL("${assetFolder}/${file}?no-inline", import.meta.url), packedBytes: ${packedBytes}, bytes: ${bytes} }`;
  const entries = languages.map(([code, model]) => `  ${code}: ${asset(model)},\n`).join("");
  fs.writeFileSync(
    "build/manifest.js",
    `export const core = ${asset(core)};\nexport const worker = ${asset(worker)};\nexport const languages = {\n${entries}};\n`,
  );
}

export async function buildAssets(keepCore: boolean) {
  fs.mkdirSync(out, { recursive: true });
  const { wasm, version } = compileCore(keepCore);
  const core = store("core.wasm", wasm);
  if (core.packedBytes > maxCoreBytes) throw new Error(`the core is ${core.packedBytes} bytes gzipped, over its limit of ${maxCoreBytes}`);
  const worker = store("worker.js", await bundleWorker(version));

  const languages: [string, Stored][] = [];
  const models = path.join(root, "shared/models");
  for (const code of fs.readdirSync(models)) {
    const file = path.join(models, code, `${code}.ngram`);
    if (fs.existsSync(file)) languages.push([code, store(`${code}.ngram`, fs.readFileSync(file))]);
  }

  const current = [core, worker, ...languages.map(([, model]) => model)].map(({ file }) => file);
  for (const file of fs.readdirSync(out)) if (!current.includes(file)) fs.rmSync(path.join(out, file));
  writeManifest(core, worker, languages);
  console.log(`the core is ${(core.packedBytes / 1e6).toFixed(2)} MB gzipped`);
}
