// Builds the service worker, with a list of the site's files in it.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

/** The files of one version of the site, as paths from its folder. */
export interface Release {
  version: string;
  /** The files whose names stay the same. */
  pages: string[];
  /** The files that are named by their content, but for the language models. */
  assets: string[];
  languages: string[];
}

export const serviceWorkerFile = "sw.js";

/** Call it when all else is in the folder. */
export async function buildServiceWorker(out: string, target: string[]) {
  const pages = fs.readdirSync(out).filter((name) => !name.startsWith(".") && name !== "assets" && name !== serviceWorkerFile);
  const named = fs.readdirSync(path.join(out, "assets")).map((name) => `assets/${name}`);
  const digest = createHash("sha256").update(named.join());
  for (const page of pages) digest.update(fs.readFileSync(path.join(out, page)));
  const languages = named.filter((file) => file.endsWith(".ngram.gz"));
  const release: Release = {
    version: digest.digest("hex").slice(0, 12),
    pages,
    assets: named.filter((file) => !languages.includes(file)),
    languages,
  };
  await build({
    entryPoints: ["src/offline/service-worker.ts"],
    outfile: path.join(out, serviceWorkerFile),
    bundle: true,
    minify: true,
    target,
    define: { RELEASE: JSON.stringify(release) },
    logLevel: "warning",
  });
}
