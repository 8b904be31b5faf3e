// Builds the site. build.sh runs this in site/.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { build, type Metafile, type Plugin } from "esbuild";
import { buildServiceWorker, serviceWorkerFile } from "./offline";
import { pages, render } from "./pages";

const { values, positionals } = parseArgs({
  options: { from: { type: "string", default: "." }, "keep-core": { type: "boolean", default: false } },
  allowPositionals: true,
});
const out = positionals[0] ? path.resolve(values.from, positionals[0]) : path.resolve("dist");
const target = ["chrome114", "firefox121", "safari16.4"];

/** Empties the output folder, but never one that holds anything but an earlier build. */
function clear() {
  const ours = new Set(["assets", "licenses.txt", "icon.svg", serviceWorkerFile, ...pages.map((page) => page.file)]);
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

/** The credits, and the licences of the core's modules and of the given npm packages. */
const notices = (folders: string[]): Buffer =>
  execFileSync("go", ["run", "-trimpath", "./native/tools/release", "site-notices", ...folders], {
    cwd: "..",
    stdio: ["ignore", "pipe", "inherit"],
  });

/** Copies each file that the npm package names by a URL to assets/, beside the scripts. Other bundlers do this by themselves. */
const packageFiles: Plugin = {
  name: "package-files",
  setup(hooks) {
    hooks.onLoad({ filter: /build.manifest\.js$/ }, ({ path: manifest }) => ({
      contents: fs.readFileSync(manifest, "utf8").replace(/(?<=new URL\(")([^"?]+)[^"]*/g, (_, file: string) => {
        fs.copyFileSync(path.join(path.dirname(manifest), file), path.join(out, "assets", path.basename(file)));
        return path.basename(file);
      }),
    }));
  },
};

async function main() {
  clear();
  execFileSync("../wasm/npm/build.sh", values["keep-core"] ? ["--keep-core"] : [], { stdio: "inherit" });
  const { metafile } = await build({
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target,
    entryPoints: Object.fromEntries(pages.map((page) => [page.name, `src/${page.name}/main.ts`])),
    outdir: path.join(out, "assets"),
    entryNames: "[name]-[hash]",
    loader: { ".woff2": "file", ".svg": "dataurl" },
    plugins: [packageFiles],
    logLevel: "warning",
  });
  for (const page of pages) {
    const { script, style } = outputOf(metafile, `src/${page.name}/main.ts`);
    fs.writeFileSync(path.join(out, page.file), render(page, `assets/${script}`, `assets/${style}`));
  }
  fs.writeFileSync(path.join(out, "licenses.txt"), notices(bundled(metafile)));
  await buildServiceWorker(out, target);
  console.log(`built ${out}`);
}

await main().catch((error: unknown) => {
  console.error(`site/build.sh: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
});
