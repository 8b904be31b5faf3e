// Builds the site. build.sh runs this in site/.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { build, type BuildOptions, type Metafile, type Plugin } from "esbuild";
import { buildAssets, goRoot, notices, packInPlace } from "./assets";
import { pages, render } from "./pages";

const { values, positionals } = parseArgs({
  options: { from: { type: "string", default: "." }, "keep-core": { type: "boolean", default: false } },
  allowPositionals: true,
});
const out = positionals[0] ? path.resolve(values.from, positionals[0]) : path.resolve("dist");

/** Empties the output folder, but never one that holds anything but an earlier build. */
function clear() {
  const ours = new Set(["assets", "licenses.txt", "icon.svg", ...pages.map((page) => page.file)]);
  const found = fs.existsSync(out) ? fs.readdirSync(out).filter((name) => !name.startsWith(".")) : [];
  if (found.length > 0 && !(found.includes("icon.svg") && found.every((name) => ours.has(name)))) {
    throw new Error(`${out} holds files that are not the site's; name an empty folder`);
  }
  for (const name of found) fs.rmSync(path.join(out, name), { recursive: true });
  fs.mkdirSync(path.join(out, "assets"), { recursive: true });
  fs.copyFileSync("src/icon.svg", path.join(out, "icon.svg"));
}

function outputOf(metafile: Metafile, entry: string): { script: string; style: string } {
  const found = Object.entries(metafile.outputs).find(([, output]) => output.entryPoint === entry);
  if (!found) throw new Error(`${entry} gave no output`);
  return { script: path.basename(found[0]), style: path.basename(found[1].cssBundle ?? "") };
}

/** The folders of the npm packages that are bundled. */
function bundled(metafile: Metafile): string[] {
  const folders = Object.keys(metafile.inputs).flatMap((input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  return [...new Set(folders)].map((folder) => path.resolve(folder)).sort();
}

/** Supplies Go's wasm_exec.js as the module "go-glue". Its real path would get into the hashes, and differs between machines. */
const goGlue: Plugin = {
  name: "go-glue",
  setup(hooks) {
    hooks.onResolve({ filter: /^go-glue$/ }, () => ({ path: "wasm_exec.js", namespace: "go" }));
    hooks.onLoad({ filter: /^/, namespace: "go" }, () => ({
      contents: fs.readFileSync(path.join(goRoot(), "lib/wasm/wasm_exec.js")),
    }));
  },
};

async function main() {
  clear();
  const manifest = buildAssets(out, values["keep-core"]);
  const common = {
    bundle: true,
    minify: true,
    metafile: true,
    target: ["chrome114", "firefox121", "safari16.4"],
    outdir: path.join(out, "assets"),
    entryNames: "[name]-[hash]",
    logLevel: "warning",
  } satisfies BuildOptions;

  await build({
    ...common,
    entryPoints: ["src/core/worker.ts"],
    entryNames: "[name]",
    plugins: [goGlue],
    define: { MANIFEST: JSON.stringify(manifest) },
  });
  const { metafile } = await build({
    ...common,
    format: "esm",
    entryPoints: Object.fromEntries(pages.map((page) => [page.name, `src/${page.name}/main.ts`])),
    loader: { ".woff2": "file", ".svg": "dataurl" },
    define: {
      MANIFEST: JSON.stringify(manifest),
      WORKER: JSON.stringify(packInPlace("worker.js", out)),
    },
  });
  for (const page of pages) {
    const { script, style } = outputOf(metafile, `src/${page.name}/main.ts`);
    fs.writeFileSync(path.join(out, page.file), render(page, `assets/${script}`, `assets/${style}`));
  }
  fs.writeFileSync(path.join(out, "licenses.txt"), notices(bundled(metafile)));
  console.log(`built ${out}; the core is ${(manifest.core.packedBytes / 1e6).toFixed(2)} MB gzipped`);
}

await main().catch((error: unknown) => {
  console.error(`site/build.sh: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
});
