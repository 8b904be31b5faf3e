// How a page calls the core, which is the Go library as the npm package runs it: get a function from
// defineCall, then await it. This adds what the page shows meanwhile: downloads, and waiting for other work.
import { LmcipherError } from "lmcipher";
import * as bridge from "lmcipher/bridge";
import { languageName } from "../ui/format";
import { showLoading } from "../ui/loading";

export { CoreError } from "lmcipher/bridge";

export interface CallOptions<Progress> extends bridge.CallOptions<Progress> {
  /** A Core runs one call at a time, so give long work one of its own. The default is shared by the whole page. */
  core?: Core;
}

bridge.onLoading((name, fraction) => showLoading(name === "core" ? "the core" : `the ${languageName(name)} model`, fraction));

/** Starts to fetch the core, to spare the first call the wait. A failure is left for that call to report. */
export const preload = () => bridge.loadProgram().catch(() => undefined);

const waitListeners = new WeakMap<AbortSignal, (waiting: boolean) => void>();

/** Tells the listener whether calls made with this signal are waiting behind other work. Task does this for its own. */
export function onWait(signal: AbortSignal, listener: (waiting: boolean) => void) {
  waitListeners.set(signal, listener);
}

/** A queue of calls that run one at a time. */
export class Core {
  readonly queue = new bridge.Core(1);
  /** The calls that have not ended, in order. */
  private readonly pending = new Set<{ signal: AbortSignal | undefined }>();

  /** Keeps the signal's listener told of whether the call is waiting, until the call ends. */
  watch<Result>(call: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    const entry = { signal };
    this.pending.add(entry);
    this.reportWaits();
    return call.finally(() => {
      this.pending.delete(entry);
      this.reportWaits();
    });
  }

  private reportWaits() {
    const signals = [...this.pending].map(({ signal }) => signal).filter((signal) => !signal?.aborted);
    for (const signal of signals) if (signal) waitListeners.get(signal)?.(signal !== signals[0]);
  }
}

const sharedCore = new Core();

/** Returns a function that makes the call registered under this name in wasm/browser. */
export function defineCall<Name extends keyof bridge.Calls>(name: Name) {
  return (args: bridge.Calls[Name]["args"], { core = sharedCore, ...options }: CallOptions<bridge.Calls[Name]["progress"]> = {}) =>
    core.watch(core.queue.call(name, args, options), options.signal);
}

export const isAbort = (error: unknown) => error instanceof DOMException && error.name === "AbortError";

/** Reports whether a call failed because the core or a language model could not be fetched. The next call fetches it again. */
export const isDownloadFailure = (error: unknown) => error instanceof LmcipherError && error.code === "download";
