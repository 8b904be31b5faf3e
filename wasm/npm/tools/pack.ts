// The tarball: the public API bundled for browsers and for Node, its types, the assets and the notices.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { assetFolder, run, target } from "./assets";

const staged = path.resolve("build/package");

/** The package.json that users get, which has no tools and points at the bundles. */
function publicManifest() {
  const source = JSON.parse(fs.readFileSync("package.json", "utf8")) as Record<string, unknown>;
  const { name, version, description, type, engines } = source;
  return {
    name,
    version,
    description,
    type,
    engines,
    types: "./index.d.ts",
    exports: {
      ".": { types: "./index.d.ts", node: "./node.js", default: "./index.js" },
      "./*.gz": `./${assetFolder}/*.gz`,
      "./package.json": "./package.json",
    },
  };
}

/** Returns one file of declarations, with only the types that the public API can reach. */
async function publicTypes(): Promise<string> {
  const { generateDtsBundle } = await import("dts-bundle-generator"); // it is slow to load, and the site does not need it
  return generateDtsBundle([{ filePath: "src/index.ts", output: { noBanner: true, exportReferencedTypes: false } }]).join("");
}

/** Writes the tarball in the folder, and returns its path. */
export async function pack(folder: string): Promise<string> {
  fs.rmSync(staged, { recursive: true, force: true });
  fs.cpSync(path.join("build", assetFolder), path.join(staged, assetFolder), { recursive: true });
  for (const [platform, file] of [["browser", "index.js"], ["node", "node.js"]] as const) {
    await build({ entryPoints: ["src/index.ts"], bundle: true, format: "esm", platform, target, outfile: path.join(staged, file) });
  }
  const files = {
    "package.json": `${JSON.stringify(publicManifest(), null, 2)}\n`,
    "index.d.ts": await publicTypes(),
    "README.md": fs.readFileSync("README.md"),
    "licenses.txt": run("go", "run", "-trimpath", "./native/tools/release", "site-notices"),
  };
  for (const [name, contents] of Object.entries(files)) fs.writeFileSync(path.join(staged, name), contents);
  fs.mkdirSync(folder, { recursive: true });
  return path.join(folder, run("npm", "pack", staged, "--pack-destination", folder, "--loglevel=warn").trim());
}
