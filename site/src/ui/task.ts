import { isAbort, isDownloadFailure, onWait } from "../core/core";
import { Banner } from "./banner";
import { type Child, fill, h } from "./dom";
import { sentence } from "./format";

type Work = (signal: AbortSignal) => Promise<void>;

/** Work that ends within this many milliseconds is not worth a floating progress bar. */
const floatAfterMs = 400;

/**
 * The status line of one part of a page: the progress of its work, a Cancel button, and the outcome.
 * Progress, errors and notices float into view if the line is off screen.
 * The host's data-state is running, done, failed or cancelled.
 */
export class Task {
  private controller: AbortController | undefined;
  private queued: { label: string; start: () => void; drop: () => void }[] = [];
  private floatTimer = 0;

  private readonly label = h("span");
  private readonly bar = h("progress", { "aria-label": "Progress" });
  private readonly button = h(
    "button",
    { type: "button", class: "button small", onclick: () => this.cancel("Cancelled.") },
    "Cancel",
  );
  private readonly waiting = h("span", { class: "task-waiting note", role: "status" });
  private readonly next = h("span", { class: "task-next note", role: "status" });
  private readonly busy = h("div", { class: "task-busy", hidden: true }, this.label, this.bar, this.button, this.waiting, this.next);
  private readonly outcome = h("div", { class: "task-outcome", role: "status" });
  private readonly banner: Banner;

  constructor(private readonly host: HTMLElement) {
    host.classList.add("task");
    this.banner = new Banner(host, this.busy, this.outcome);
  }

  get running() {
    return this.controller !== undefined;
  }

  /** Runs work in place of any that is running or queued. Use it when new input has made that work pointless. */
  run(label: string, work: Work): Promise<void> {
    this.abort();
    this.say();
    return this.start(label, work);
  }

  /** Like run, but if that ends any work, it says "Started again, because" and the reason. */
  restart(label: string, reason: string, work: Work) {
    const replaces = this.running;
    void this.run(label, work);
    if (replaces) this.say(`Started again, because ${reason}.`);
  }

  /** Runs work after any that is running or queued, and says meanwhile that it is next. */
  queue(label: string, work: Work): Promise<void> {
    if (!this.running) return this.run(label, work);
    return new Promise((resolve) => {
      this.queued.push({ label, start: () => resolve(this.start(label, work)), drop: resolve });
      this.showQueue();
    });
  }

  /** An undefined fraction shows activity with no end in sight. */
  progress(fraction: number | undefined, label?: string) {
    if (fraction === undefined) this.bar.removeAttribute("value");
    else this.bar.value = fraction;
    if (label !== undefined) this.label.textContent = label;
  }

  /** Replaces the outcome. If it is off screen, it floats if it has a .notice in it or if the progress was floating. */
  say(...message: Child[]) {
    fill(this.outcome, message);
    if (!this.running) this.announce();
  }

  /** Shows an error. Work that is running goes on. */
  fail(error: unknown, retry?: () => void) {
    if (!this.running) this.host.dataset.state = "failed";
    const again = retry && h("button", { type: "button", class: "button small", onclick: retry }, "Try again");
    fill(this.outcome, h("p", { class: "notice error" }, sentence(error), again && [" ", again]));
    this.banner.show(this.running ? "hidden" : "seen");
  }

  /** Ends all work, and replaces the outcome with the message. */
  cancel(...message: Child[]) {
    this.abort();
    fill(this.outcome, message);
    this.end("cancelled");
  }

  /** Like cancel, but if that ends any work, it says "Stopped, because" and the reason. */
  stop(reason: string) {
    this.cancel(this.running && h("p", { class: "notice" }, `Stopped, because ${reason}.`));
  }

  private async start(label: string, work: Work) {
    const controller = (this.controller = new AbortController());
    onWait(controller.signal, (waiting) => {
      if (this.controller === controller) fill(this.waiting, waiting && "Waiting for other work on this page to finish.");
    });
    fill(this.waiting);
    this.showQueue();
    this.progress(undefined, label);
    this.host.dataset.state = "running";
    this.busy.hidden = false;
    clearTimeout(this.floatTimer);
    this.floatTimer = window.setTimeout(() => this.banner.show("hidden"), floatAfterMs);

    let state: "done" | "failed" | "cancelled" = "done";
    try {
      await work(controller.signal);
    } catch (error) {
      state = isAbort(error) ? "cancelled" : "failed";
      if (state === "failed" && this.controller === controller) {
        controller.abort(); // the work may have other calls under way
        this.fail(error, isDownloadFailure(error) ? () => void this.queue(label, work) : undefined);
      }
    }
    if (this.controller !== controller) return;
    const next = this.queued.shift();
    if (next) next.start();
    else this.end(state);
  }

  private abort() {
    this.controller?.abort();
    this.controller = undefined;
    for (const { drop } of this.queued.splice(0)) drop();
  }

  private end(state: "done" | "failed" | "cancelled") {
    this.controller = undefined;
    clearTimeout(this.floatTimer);
    this.host.dataset.state = state;
    this.busy.hidden = true;
    this.announce();
  }

  private announce() {
    const important = this.banner.floating ? this.outcome.textContent !== "" : this.outcome.querySelector(".notice");
    if (important) this.banner.show("seen");
    else this.banner.hide();
  }

  private showQueue() {
    const [first, ...rest] = this.queued;
    fill(this.next, first && `Next: ${first.label}`, rest.length > 0 && ` (and ${rest.length} more)`);
  }
}
