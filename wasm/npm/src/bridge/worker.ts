// The script of a worker, which hosts the Go core. It is the same in a browser and in Node.
import "go-glue";
import { type ErrorCode, LmcipherError, messageOf } from "../errors";
import type { Answer, Bytes, Call, Question, Reply, Request, Role } from "./protocol";

/** Filled in by tools/assets.ts. The version is a digest of wasm/browser, which the compiled core also holds. */
declare const CORE: { version: string };

declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

type Dispatch = (name: string, args: string, data: Bytes, role: Role) => void;

const post = (reply: Reply, data?: Bytes | null) => self.postMessage(reply, { transfer: data ? [data.buffer] : [] });
const crash = (error: unknown) => post({ type: "crash", message: messageOf(error) });

let asking: { resolve: (answer: Answer) => void; reject: (error: LmcipherError) => void } | undefined;

function ask(question: Question): Promise<Answer> {
  post({ type: "question", question });
  return new Promise((resolve, reject) => (asking = { resolve, reject }));
}

/** Runs the Go program, which finds lmcipherHost among the globals, and returns its function for making calls. */
async function start(module: WebAssembly.Module): Promise<Dispatch> {
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  return new Promise((resolve, reject) => {
    const lmcipherHost = {
      ready(version: string, dispatch: Dispatch) {
        if (version === CORE.version) resolve(dispatch);
        else reject(new Error("the page and its core are of different versions; reload the page"));
      },
      ask,
      progress: (json: string) => post({ type: "progress", json }),
      recruit: (call: Call, mostHelpers: number, done: string[]) => post({ type: "recruit", call, mostHelpers, done }, call.data),
      publish: (step: string, result: Bytes) => post({ type: "publish", step, result }, result),
      result: (json: string, data: Bytes | null) => post({ type: "result", result: { json, data } }, data),
      error: (code: ErrorCode, message: string) => post({ type: "error", code, message }),
    };
    Object.assign(globalThis, { lmcipherHost });
    go.run(instance).then(() => crash("the core stopped, perhaps for want of memory"), crash);
  });
}

let core: Promise<Dispatch> | undefined;

self.addEventListener("message", ({ data: request }: MessageEvent<Request>) => {
  switch (request.type) {
    case "start":
      (core = start(request.module)).catch(crash);
      break;
    case "call":
      core?.then((dispatch) => dispatch(request.call.name, request.call.args, request.call.data, request.role)).catch(crash);
      break;
    case "answer":
      asking?.resolve(request.answer);
      break;
    case "no answer":
      asking?.reject(new LmcipherError(request.code, request.message));
  }
});
