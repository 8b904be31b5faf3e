import { CoreError, LmcipherError, messageOf } from "../errors";
import type { Port } from "../platform/platform";
import { loadLanguage, type Program } from "./assets";
import type { Answer, Call, Notice, Reply, Result, Role } from "./protocol";

/** Hears from a call while it runs. */
export interface Listener {
  notice(notice: Notice): void;
  /** The worker waits until it is given the answer. */
  claim(step: string, waitMs: number | undefined): void;
}

interface Running {
  listener: Listener;
  resolve: (result: Result) => void;
  reject: (error: Error) => void;
}

const working = new Set<Thread>();

/** Counts the workers, of all calls, that are using a core: those that have a call, and are not waiting on a claim. */
export const threadsAtWork = () => working.size;

/** One worker with its instance of the core, which runs one call at a time. */
export class Thread {
  private port: Port | undefined;
  private running: Running | undefined;

  constructor({ module, spawn }: Program) {
    this.port = spawn((reply) => this.receive(reply));
    this.port.post({ type: "start", module });
  }

  get ended() {
    return this.port === undefined;
  }

  run(call: Call, role: Role, listener: Listener): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (!this.port) throw new CoreError("internal", "the worker has ended");
      this.port.post({ type: "call", call, role });
      this.port.keepAlive(true);
      this.running = { listener, resolve, reject };
      working.add(this);
    });
  }

  /** Answers the worker's open question. */
  answer(answer: Answer) {
    this.port?.post({ type: "answer", answer });
    if (this.running) working.add(this);
  }

  /** Ends the worker, which is the only way to interrupt wasm. A call that is running fails with the reason. */
  end(reason = "the worker was ended") {
    this.finish()?.reject(new CoreError("internal", reason));
    this.port?.terminate();
    this.port = undefined;
  }

  private finish(): Running | undefined {
    const { running } = this;
    this.running = undefined;
    working.delete(this);
    this.port?.keepAlive(false);
    return running;
  }

  private receive(reply: Reply) {
    switch (reply.type) {
      case "question":
        if (reply.question.about === "language") {
          void this.sendLanguage(reply.question.code);
        } else {
          working.delete(this);
          this.running?.listener.claim(reply.question.step, reply.question.waitMs);
        }
        break;
      case "result":
        this.finish()?.resolve(reply.result);
        break;
      case "error":
        this.finish()?.reject(new (reply.code === "download" ? LmcipherError : CoreError)(reply.code, reply.message));
        break;
      case "crash":
        this.end(reply.message);
        break;
      default:
        this.running?.listener.notice(reply);
    }
  }

  private async sendLanguage(code: string) {
    try {
      this.answer(await loadLanguage(code));
    } catch (error) {
      this.port?.post({ type: "no answer", code: error instanceof LmcipherError ? error.code : "internal", message: messageOf(error) });
    }
  }
}
