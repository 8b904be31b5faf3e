// The "core" is the Go library, compiled to wasm and run in a Web Worker. This file is how a page calls it:
// get a function from defineCall, then await it.
import { languageName } from "../ui/format";
import { showLoading } from "../ui/loading";
import type { Calls } from "./calls.gen";
import { download, DownloadError } from "./download";
import { lazy } from "./lazy";
import type { Bytes, Reply, Request } from "./protocol";

/** An error that the core returned. The code is what selm.ErrorCode gives, which may be "". A failed download is not one. */
export class CoreError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface CallOptions<Progress> {
  /** Bytes that are too many to send as JSON, such as a file's. */
  data?: Bytes;
  /** Aborting rejects the call at once with an AbortError, and stops its work. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** A Core runs one call at a time, so give long work one of its own. The default is shared by the whole page. */
  core?: Core;
}

interface Job {
  request: Request;
  signal: AbortSignal | undefined;
  progress(json: string): void;
  resolve(json: string, data: Bytes | null): void;
  reject(error: unknown): void;
}

/** An aborted call has this long to end by itself before its worker is ended. A new worker must load its models again. */
const abortGraceMs = 150;

/** What a worker is made from. It is kept in memory, so that replacing a worker does not need the server. */
interface Program {
  scriptURL: string;
  module: WebAssembly.Module;
}

const loadModule = lazy(async () =>
  WebAssembly.compile(await download(MANIFEST.core, import.meta.url, (fraction) => showLoading("the core", fraction))),
);
const loadScript = lazy(async () =>
  URL.createObjectURL(new Blob([await download(WORKER, import.meta.url)], { type: "text/javascript" })),
);

async function loadProgram(): Promise<Program> {
  const [module, scriptURL] = await Promise.all([loadModule(), loadScript()]);
  return { scriptURL, module };
}

const waitListeners = new WeakMap<AbortSignal, (waiting: boolean) => void>();

/** Tells the listener whether calls made with this signal are waiting behind other work. Task does this for its own. */
export function onWait(signal: AbortSignal, listener: (waiting: boolean) => void) {
  waitListeners.set(signal, listener);
}

/** Starts to fetch the core, to spare the first call the wait. A failure is left for that call to report. */
export function preload() {
  loadProgram().catch(() => undefined);
}

/** A worker and its queue. Wasm cannot be interrupted, so to cancel is to replace the worker. */
export class Core {
  private worker: Worker | undefined;
  private running: Job | undefined;
  private readonly queue: Job[] = [];
  /** The name under which this worker's latest download is shown. */
  private downloading = "";

  submit(job: Job) {
    this.queue.push(job);
    void this.startNext();
    this.reportWaits();
  }

  cancel(job: Job) {
    setTimeout(() => {
      if (this.running === job) this.endWorker();
    }, abortGraceMs);
  }

  private async startNext() {
    if (this.running) return;
    const job = (this.running = this.queue.shift());
    if (!job) return;
    this.reportWaits();
    try {
      const program = await loadProgram();
      if (this.running !== job) return;
      if (job.signal?.aborted) this.finishJob();
      else (this.worker ??= this.spawn(program)).postMessage(job.request);
    } catch (error) {
      job.reject(error);
      if (this.running === job) this.finishJob();
    }
  }

  /** An aborted call is about to end, so to be behind one does not count as waiting. */
  private reportWaits() {
    const jobs = [this.running ?? [], this.queue].flat().filter(({ signal }) => !signal?.aborted);
    for (const { signal } of jobs) if (signal) waitListeners.get(signal)?.(signal !== jobs[0]?.signal);
  }

  private spawn({ scriptURL, module }: Program): Worker {
    const worker = new Worker(scriptURL);
    const receive = (reply: Reply) => {
      if (this.worker === worker) this.receive(reply);
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => receive(data);
    worker.onerror = (event) => receive({ type: "crash", message: event.message || "the core could not start; reload the page" });
    worker.postMessage({ type: "start", module, base: import.meta.url } satisfies Request);
    return worker;
  }

  private receive(reply: Reply) {
    switch (reply.type) {
      case "loading":
        showLoading((this.downloading = `the ${languageName(reply.language)} model`), reply.fraction);
        break;
      case "progress":
        if (!this.running?.signal?.aborted) this.running?.progress(reply.json);
        break;
      case "result":
        this.running?.resolve(reply.json, reply.data);
        this.finishJob();
        break;
      case "error":
        this.running?.reject(reply.code === "download" ? new DownloadError(reply.message) : new CoreError(reply.code, reply.message));
        this.finishJob();
        break;
      case "crash":
        this.running?.reject(new CoreError("", reply.message));
        this.endWorker();
    }
  }

  private endWorker() {
    this.worker?.terminate();
    this.worker = undefined;
    showLoading(this.downloading, 1);
    this.finishJob();
  }

  private finishJob() {
    this.running = undefined;
    void this.startNext();
  }
}

const sharedCore = new Core();

/** Returns a function that makes the call registered under this name in wasm/browser. */
export function defineCall<Name extends keyof Calls>(name: Name) {
  type Args = Calls[Name]["args"];
  type Result = Calls[Name]["result"];
  type Progress = Calls[Name]["progress"];
  return (args: Args, { data = new Uint8Array(), signal, onProgress, core = sharedCore }: CallOptions<Progress> = {}) =>
    new Promise<Result>((resolve, reject) => {
      signal?.throwIfAborted();
      const job: Job = {
        request: { type: "call", name, args: JSON.stringify(args), data },
        signal,
        progress: (json) => onProgress?.(JSON.parse(json) as Progress),
        resolve: (json, data) => resolve((data ? { ...JSON.parse(json), data } : JSON.parse(json)) as Result),
        reject,
      };
      signal?.addEventListener("abort", () => {
        reject(new DOMException("cancelled", "AbortError"));
        core.cancel(job);
      });
      core.submit(job);
    });
}

export const isAbort = (error: unknown) => error instanceof DOMException && error.name === "AbortError";

/** Reports whether a call failed because the core or a language model could not be fetched. The next call fetches it again. */
export const isDownloadFailure = (error: unknown) => error instanceof DownloadError;
