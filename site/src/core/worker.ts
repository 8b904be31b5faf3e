// The Web Worker that hosts the Go core.
import "go-glue";
import { download } from "./download";
import type { Bytes, Reply, Request } from "./protocol";

declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

type Dispatch = (name: string, args: string, data: Bytes) => void;

const post = (reply: Reply, data?: Bytes | null) => postMessage(reply, { transfer: data ? [data.buffer] : [] });
const crash = (error: unknown) => post({ type: "crash", message: error instanceof Error ? error.message : String(error) });

/** Runs the Go program, which finds lmcipherHost among the globals, and returns its function for making calls. */
async function start(module: WebAssembly.Module, base: string): Promise<Dispatch> {
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  return new Promise((resolve, reject) => {
    const lmcipherHost = {
      ready(version: string, dispatch: Dispatch) {
        if (version === MANIFEST.version) resolve(dispatch);
        else reject(new Error("the page and its core are of different versions; reload the page"));
      },
      progress: (json: string) => post({ type: "progress", json }),
      result: (json: string, data: Bytes | null) => post({ type: "result", json, data }, data),
      error: (code: string, message: string) => post({ type: "error", code, message }),
      async language(code: string) {
        const asset = MANIFEST.languages[code];
        if (!asset) throw new Error(`there is no model for the language "${code}"`);
        return download(asset, base, (fraction) => post({ type: "loading", language: code, fraction }));
      },
    };
    Object.assign(globalThis, { lmcipherHost });
    go.run(instance).then(() => crash("the core stopped, perhaps for want of memory"), crash);
  });
}

let core: Promise<Dispatch> | undefined;

addEventListener("message", ({ data: request }: MessageEvent<Request>) => {
  if (request.type === "start") (core = start(request.module, request.base)).catch(crash);
  else core?.then((dispatch) => dispatch(request.name, request.args, request.data)).catch(crash);
});
