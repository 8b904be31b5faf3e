import module from "../build/app.wasm";
import "../build/wasm_exec.js";
import { withDeadline } from "./deadline";

const names = ["LMCIPHER_KEY", "LMCIPHER_TOKEN", "LMCIPHER_ORIGINS"] as const;

/** The deployment's secrets and variables. A variable in wrangler.toml may be a list. */
export type Settings = Partial<Record<(typeof names)[number], string | string[]>>;

/** Returns the settings as Go reads them: each is text, and a list has commas. */
function asText(settings: Settings): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, String(settings[name] ?? "")]));
}

/** What github.com/syumai/workers fills in. It reads only these parts of a request. */
interface Binding {
  handleRequest(request: Pick<Request, "url" | "method" | "headers" | "body">): Promise<Response>;
}

const uploadMs = 60_000;
/** A request this old was dropped by the platform, and would count against the limit on requests for ever. */
const abandonedAfterMs = 3 * uploadMs;

/** A Go runtime that knows when it was stopped in mid-step, as at the CPU limit. */
class Runtime extends Go {
  #depth = 0;

  override _resume(): void {
    this.#depth++;
    super._resume();
    this.#depth--;
  }

  /** Whether every call into Go has returned. Ask only from outside such a call. */
  get intact(): boolean {
    return this.#depth === 0 && !this.exited;
  }
}

/** One running copy of main.go. */
export class Program {
  readonly #runtime = new Runtime();
  readonly #binding = {} as Binding;
  readonly #settings: Record<string, string>;
  readonly #underWay = new Set<{ since: number }>();
  #ready = false;

  constructor(settings: Settings) {
    this.#settings = asText(settings);
    // A traceback would put the values of arguments, and so perhaps parts of a key, in the log.
    this.#runtime.env = { GOTRACEBACK: "none" };
    const imports = { ...this.#runtime.importObject, workers: { ready: () => (this.#ready = true) } };
    // The library reads this as the program starts, and main is ready before run first returns.
    Object.assign(globalThis, { context: { env: this.#settings, binding: this.#binding } });
    void this.#runtime.run(new WebAssembly.Instance(module, imports));
  }

  /** Cloudflare may keep an isolate when only the settings change, and the old ones must then stop working. */
  canServe(settings: Settings): boolean {
    const [oldest] = this.#underWay;
    return (
      Object.entries(asText(settings)).every(([name, text]) => text === this.#settings[name]) &&
      this.#ready &&
      this.#runtime.intact &&
      (oldest === undefined || Date.now() - oldest.since < abandonedAfterMs)
    );
  }

  async serve({ url, method, headers, body }: Request): Promise<Response> {
    const entry = { since: Date.now() };
    this.#underWay.add(entry);
    const upload = body && withDeadline(body as ReadableStream<Uint8Array>, uploadMs);
    const response = await this.#binding.handleRequest({ url, method, headers, body: upload });
    this.#underWay.delete(entry);
    return response;
  }
}
