// The messages between the main thread and a worker that runs the Go core. The other
// side of the worker is wasm/browser/host_js.go.
import type { ErrorCode } from "../errors";

/** A Uint8Array that is not shared. TypeScript before 5.7 cannot read Uint8Array<ArrayBuffer>. */
export type Bytes = ReturnType<Uint8Array["slice"]>;

/** A call of a function that wasm/browser registers. Its arguments are JSON, and bulk bytes travel beside them. */
export interface Call {
  name: string;
  args: string;
  data: Bytes;
}

export interface Result {
  json: string;
  data: Bytes | null;
}

/** How a call stands to other workers: see team.ts. With "" it has nothing to do with them. */
export type Role = "" | "leader" | "helper";

/** What the core may ask during a call. It waits for the answer, so it has one question open at most. */
export type Question =
  // The answer is the file of the language's model.
  | { about: "language"; code: string }
  // The answer is "yours" if this worker is to do the step. If not, it is "taken" for a helper, and the step's
  // result for a leader, which waits for that up to waitMs.
  | { about: "step"; step: string; waitMs?: number };

export type Answer = Bytes | "yours" | "taken";

/** What the core tells the main thread during a call. */
export type Notice =
  | { type: "progress"; json: string }
  // A leader wants helpers to make this call. They need not do the steps that are done.
  | { type: "recruit"; call: Call; mostHelpers: number; done: string[] }
  // A helper has done a step.
  | { type: "publish"; step: string; result: Bytes };

export type Request =
  | { type: "start"; module: WebAssembly.Module }
  | { type: "call"; call: Call; role: Role }
  | { type: "answer"; answer: Answer }
  | { type: "no answer"; code: ErrorCode; message: string };

/** A worker runs one call at a time, so a reply needs no id. */
export type Reply =
  | Notice
  | { type: "question"; question: Question }
  | { type: "result"; result: Result }
  | { type: "error"; code: ErrorCode; message: string }
  // The worker has failed, and must be replaced.
  | { type: "crash"; message: string };
