import { isDownloadFailure } from "../core/core";
import { type Child, fill, h } from "../ui/dom";
import { sentence } from "../ui/format";
import { button } from "./controls";

/**
 * The status line of a figure whose calls are too quick for a progress bar. It shows
 * the wait for the first call, and any error. If a download fails, the call is made
 * again when the figure is next used. Its data-state is running, done or failed.
 */
export class QuickStatus {
  readonly element = h("div", { class: "quick note", role: "status" });
  private latest = 0;
  private retry: (() => void) | undefined;

  constructor(
    figure: HTMLElement,
    private readonly waiting = "Waiting for the core to load…",
  ) {
    fill(this.element, waiting);
    // These events bubble up here after a control has handled them, and a call that it made has cleared retry.
    for (const type of ["click", "input"]) figure.addEventListener(type, () => this.retry?.());
  }

  /** Makes a call, and draws its result unless a later call has been made. If it fails, clear removes the old result. */
  run<T>(call: () => Promise<T>, draw: (result: T) => void, clear?: () => void) {
    const turn = ++this.latest;
    if (this.retry) fill(this.element, this.waiting);
    this.retry = undefined;
    this.element.dataset.state = "running";
    call().then(
      (result) => {
        if (turn !== this.latest) return;
        draw(result);
        this.end("done");
      },
      (error: unknown) => {
        if (turn !== this.latest) return;
        clear?.();
        if (isDownloadFailure(error)) this.retry = () => this.run(call, draw, clear);
        this.end("failed", h("p", { class: "notice error" }, sentence(error), this.retry && [" ", button("Try again", this.retry, "small")]));
      },
    );
  }

  private end(state: "done" | "failed", ...message: Child[]) {
    this.element.dataset.state = state;
    fill(this.element, message);
  }
}
