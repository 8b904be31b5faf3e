import { CoreError, LmcipherError, messageOf } from "../errors";
import type { Port } from "../platform/platform";
import { loadLanguage, type Program } from "./assets";
import type { Call, Question, Reply, Result } from "./protocol";

interface Running {
  resolve: (result: Result) => void;
  reject: (error: Error) => void;
  onProgress: (json: string) => void;
}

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

  run(call: Call, onProgress: (json: string) => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.port?.post({ type: "call", call });
      this.port?.keepAlive(true);
      this.running = { resolve, reject, onProgress };
    });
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
    this.port?.keepAlive(false);
    return running;
  }

  private receive(reply: Reply) {
    if (this.ended) return;
    switch (reply.type) {
      case "question":
        void this.answer(reply.question);
        break;
      case "progress":
        this.running?.onProgress(reply.json);
        break;
      case "result":
        this.finish()?.resolve(reply.result);
        break;
      case "error":
        this.finish()?.reject(new (reply.code === "download" ? LmcipherError : CoreError)(reply.code, reply.message));
        break;
      case "crash":
        this.end(reply.message);
    }
  }

  private async answer(question: Question) {
    try {
      const answer = await loadLanguage(question.code);
      this.port?.post({ type: "answer", answer });
    } catch (error) {
      this.port?.post({ type: "no answer", code: error instanceof LmcipherError ? error.code : "internal", message: messageOf(error) });
    }
  }
}
