import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { gunzip } from "node:zlib";
import type { Platform } from "./platform";

/** The worker's script talks through self, as in a browser. */
const prelude = 'const self = require("node:worker_threads").parentPort;';

export const platform: Platform = {
  cores: availableParallelism,

  read: async ({ url }) => promisify(gunzip)(await readFile(url)),
  readAdvice: "install the package again, and if the program is bundled, leave the package out of the bundle",

  spawner(script) {
    const source = prelude + new TextDecoder().decode(script);
    return (listener) => {
      // The program's own flags, such as --input-type and --import, are not for the worker; nor is NODE_OPTIONS.
      const worker = new Worker(source, { eval: true, execArgv: [], env: {} });
      worker.on("message", listener);
      worker.on("error", ({ message }) => listener({ type: "crash", message }));
      worker.on("exit", () => listener({ type: "crash", message: "the worker ended unexpectedly" }));
      return {
        post: (request) => worker.postMessage(request),
        keepAlive: (busy) => (busy ? worker.ref() : worker.unref()),
        terminate: () => void worker.terminate(),
      };
    };
  },

  after(ms, action) {
    const timer = setTimeout(action, ms).unref();
    return () => clearTimeout(timer);
  },
};
