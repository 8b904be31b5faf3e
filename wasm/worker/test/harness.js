// Starts the built Worker in workerd, on loopback. Run build.sh first.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Miniflare } from "miniflare";
import { unstable_readConfig as readConfig } from "wrangler";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const testToken = "test-token-0123456789-0123456789";

/**
 * key, token and origins are the settings; null leaves one unset. With probe, the Worker
 * runs behind probe.js, and has an inspector.
 */
export async function startWorker({ key, token = testToken, origins, probe = false }) {
  const dist = join(root, "dist");
  const wasm = readdirSync(dist).find((name) => name.endsWith(".wasm"));
  const secrets = Object.entries({ LMCIPHER_KEY: key, LMCIPHER_TOKEN: token, LMCIPHER_ORIGINS: origins });
  let log = "";
  const runtime = new Miniflare({
    cf: false,
    host: "127.0.0.1",
    port: 0,
    inspectorPort: probe ? 0 : undefined,
    compatibilityDate: readConfig({ config: join(root, "wrangler.toml") }).compatibility_date,
    modulesRoot: root,
    modules: [
      ...(probe ? [{ type: "ESModule", path: join(root, "test/probe.js") }] : []),
      { type: "ESModule", path: join(dist, "index.js") },
      { type: "CompiledWasm", path: join(dist, wasm) },
    ],
    bindings: Object.fromEntries(secrets.filter(([, value]) => value != null)),
    // A straight way in: miniflare's usual one is a proxy that hides a client's leaving.
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
    outboundService: (request) => {
      log += `outside request: ${request.url}\n`;
      return new Response(null, { status: 502 });
    },
    handleRuntimeStdio: (...streams) => streams.forEach((stream) => stream.on("data", (text) => (log += text))),
  });
  const url = (await runtime.unsafeGetDirectURL()).origin;
  // workerd drops an idle connection after 5 s, which a busy test would find out only by using it.
  const ask = (path, init = {}) => fetch(url + path, { duplex: "half", ...init, headers: { Connection: "close", ...init.headers } });
  return {
    url,
    ask,
    runtime,
    log: () => log,
    close: () => runtime.dispose(),
    /** Posts a ciphertext, and returns the Response. */
    decrypt: (body, headers = {}) =>
      ask("/v1/decrypt", { method: "POST", body, headers: { Authorization: `Bearer ${token}`, ...headers } }),
  };
}
