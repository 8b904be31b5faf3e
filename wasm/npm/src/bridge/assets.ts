// Loads the package's large files, each once and only when it is needed. They are kept
// in memory, so that a new worker needs neither the server nor the disk.
import * as manifest from "#manifest";
import { platform } from "#platform";
import { CoreError, LmcipherError, messageOf } from "../errors";
import type { Asset, Spawn } from "../platform/platform";
import { lazy } from "./lazy";
import type { Bytes } from "./protocol";

/** It is given "core" or a language's code, and the fraction that has arrived. 1 means that the loading is over. */
type LoadListener = (name: string, fraction: number) => void;

let listener: LoadListener | undefined;

export function onLoading(newListener: LoadListener) {
  listener = newListener;
}

async function load(asset: Asset, name?: string): Promise<Bytes> {
  const report = (fraction: number) => name && listener?.(name, fraction);
  try {
    const bytes = await platform.read(asset, (fraction) => report(Math.min(fraction, 0.99)));
    if (bytes.length !== asset.bytes) throw new Error(`it has ${bytes.length} bytes, not ${asset.bytes}`);
    return bytes;
  } catch (cause) {
    const isLanguage = name !== undefined && name !== "core";
    const language = isLanguage && new Intl.DisplayNames("en", { type: "language" }).of(name);
    const what = language ? `the ${language} model` : asset.url.pathname.replace(/.*\//, "");
    throw new LmcipherError("download", `could not load ${what} (${messageOf(cause)}); ${platform.readAdvice}`, { cause });
  } finally {
    report(1);
  }
}

/** What a worker is made from. */
export interface Program {
  module: WebAssembly.Module;
  spawn: Spawn;
}

const loadModule = lazy(async () => WebAssembly.compile(await load(manifest.core, "core")));
const loadSpawn = lazy(async () => platform.spawner(await load(manifest.worker)));

export async function loadProgram(): Promise<Program> {
  const [module, spawn] = await Promise.all([loadModule(), loadSpawn()]);
  return { module, spawn };
}

const languageLoaders = new Map(Object.entries(manifest.languages).map(([code, asset]) => [code, lazy(() => load(asset, code))]));

/** Returns the file of a language's model. */
export async function loadLanguage(code: string): Promise<Bytes> {
  const loader = languageLoaders.get(code);
  if (!loader) throw new CoreError("argument", `there is no model for the language "${code}"`);
  return loader();
}
