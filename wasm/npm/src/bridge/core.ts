// The "core" is the Go library, compiled to wasm and run in workers. This file is how it is called.
import { platform } from "#platform";
import { CoreError, LmcipherError, messageOf } from "../errors";
import { onAbort } from "./abort";
import { loadProgram } from "./assets";
import type { Calls } from "./calls.gen";
import type { Bytes, Call, Result } from "./protocol";
import { Team } from "./team";
import { Thread } from "./thread";

export interface CallOptions<Progress> {
  /** Bytes that are too many to send as JSON, such as a file's. They are read when the call's turn comes. */
  data?: Bytes;
  /** Aborting rejects the call at once with the signal's reason, and stops its work. */
  signal?: AbortSignal;
  /** If this throws, the call is stopped, and rejects with what was thrown. */
  onProgress?: (progress: Progress) => void;
  /** The most workers that a long call keeps busy. The default is one for each core. */
  threads?: number;
}

interface Job {
  call: Call;
  threads: number;
  /** It is aborted once the call has been rejected early. */
  stopped: AbortSignal;
  onProgress: (json: string) => void;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** A stopped call has this long to end by itself before its worker is ended. A new worker must unpack its models again. */
const graceMs = 150;
/** A worker never gives memory back, so one that has had no work for this long is ended. */
const idleMs = 60_000;

/** A queue of calls, and the workers that run them. */
export class Core {
  private readonly queue: Job[] = [];
  private running = 0;
  /** The workers that have no call, the most recently used last. */
  private readonly idle: { thread: Thread; stopTimer: () => void }[] = [];

  /** At most capacity calls run at once, and the others wait in order. */
  constructor(private readonly capacity: number) {}

  /** Makes the call that wasm/browser registers under this name. */
  async call<Name extends keyof Calls>(
    name: Name,
    args: Calls[Name]["args"],
    { data = new Uint8Array(), signal, onProgress, threads = platform.cores() }: CallOptions<Calls[Name]["progress"]> = {},
  ): Promise<Calls[Name]["result"]> {
    signal?.throwIfAborted();
    const stopper = new AbortController();
    const report = (json: string) => {
      try {
        if (!stopper.signal.aborted) onProgress?.(JSON.parse(json) as Calls[Name]["progress"]);
      } catch (error) {
        stopper.abort(error);
      }
    };
    const stopListening = signal && onAbort(signal, () => stopper.abort(signal.reason));
    const result = await new Promise<Result>((resolve, reject) => {
      stopper.signal.onabort = () => reject(stopper.signal.reason as Error);
      const call = { name, args: JSON.stringify(args), data };
      this.queue.push({ call, threads, stopped: stopper.signal, onProgress: report, resolve, reject });
      void this.work();
    }).finally(stopListening);
    return (result.data ? { ...JSON.parse(result.json), data: result.data } : JSON.parse(result.json)) as Calls[Name]["result"];
  }

  /** Runs jobs until the queue is empty, unless as many are running as may. */
  private async work() {
    if (this.running === this.capacity) return;
    this.running++;
    for (let job; (job = this.queue.shift()); ) await this.run(job).then(job.resolve, job.reject);
    this.running--;
  }

  private async run({ call, threads, stopped, onProgress }: Job): Promise<Result> {
    let thread: Thread | undefined;
    let stopTimer: (() => void) | undefined;
    try {
      stopped.throwIfAborted();
      const program = await loadProgram();
      stopped.throwIfAborted();
      thread = this.takeIdle() ?? new Thread(program);
      stopped.addEventListener("abort", () => (stopTimer = platform.after(graceMs, () => thread?.end())));
      return await new Team(program, threads).lead(thread, call, stopped, onProgress);
    } catch (cause) {
      throw cause instanceof LmcipherError ? cause : new CoreError("internal", `the core could not start: ${messageOf(cause)}`, { cause });
    } finally {
      stopTimer?.();
      if (thread) this.keepIdle(thread);
      thread = undefined; // it may be running another call by the time that this one is aborted
    }
  }

  private takeIdle(): Thread | undefined {
    for (let last; (last = this.idle.pop()); ) {
      last.stopTimer();
      if (!last.thread.ended) return last.thread;
    }
    return undefined;
  }

  private keepIdle(thread: Thread) {
    this.idle.push({ thread, stopTimer: platform.after(idleMs, () => thread.end()) });
  }
}
