// Spreads one long call over the cores. Its worker, the leader, asks for helpers once the call has proved long. Each
// slow step is then claimed here, and goes to whichever worker reaches it first. What the steps are is the core's
// business: see shared/internal/share. The workers share no memory, so a page needs no cross-origin isolation.
import { platform } from "#platform";
import type { Program } from "./assets";
import type { Bytes, Call, Notice, Result } from "./protocol";
import { Thread, threadsAtWork } from "./thread";

interface Helper {
  thread: Thread;
  /** The call that it is making, and the last that it has made. */
  making?: Call;
  made?: Call;
  /** The step that it is doing, or that it has claimed and must wait for a free core to do. */
  doing?: string;
  wants?: string;
  hasFoundWork?: boolean;
}

/** The workers of one call. */
export class Team {
  private readonly helpers = new Set<Helper>();
  private offer: Call | undefined;
  private mostHelpers = 0;
  /** The steps that any worker has started, and the results that the leader has not yet come to. */
  private readonly taken = new Set<string>();
  private readonly results = new Map<string, Bytes>();
  /** The leader's open claim. */
  private awaited: { step: string; leader: Thread; stopTimer?: () => void } | undefined;
  private disbanded = false;

  constructor(
    private readonly program: Program,
    private readonly threads: number,
  ) {}

  /** Makes the call. The helpers are ended with it, or as soon as it is stopped. */
  async lead(leader: Thread, call: Call, stopped: AbortSignal, onProgress: (json: string) => void): Promise<Result> {
    stopped.addEventListener("abort", () => this.disband());
    try {
      return await leader.run(call, this.threads > 1 ? "leader" : "", {
        notice: (notice) => (notice.type === "progress" ? onProgress(notice.json) : this.hear(notice)),
        claim: (step, waitMs) => {
          this.awaited = { step, leader };
          if (waitMs !== undefined) this.awaited.stopTimer = platform.after(waitMs, () => this.answerLeader());
          this.schedule();
        },
      });
    } finally {
      this.disband();
    }
  }

  private hear(notice: Notice) {
    if (notice.type === "recruit") {
      [this.offer, this.mostHelpers] = [notice.call, Math.min(notice.mostHelpers, this.threads)];
      for (const step of notice.done) this.taken.add(step);
    } else if (notice.type === "publish") {
      this.results.set(notice.step, notice.result);
      this.schedule();
    }
  }

  /** Answers every claim that can be answered, the leader's first, and gives any free core a helper. */
  private schedule() {
    const step = this.awaited?.step;
    if (step !== undefined && (this.results.has(step) || ![...this.helpers].some(({ doing }) => doing === step))) this.answerLeader();
    for (const helper of this.helpers) {
      if (helper.wants !== undefined) this.answerHelper(helper, helper.wants);
      else if (this.offer && !helper.making && helper.made !== this.offer && this.hasFreeCore()) void this.help(helper, this.offer);
    }
    while (this.offer && this.hasFreeCore() && this.mayGrow()) {
      const helper = { thread: new Thread(this.program) };
      this.helpers.add(helper);
      void this.help(helper, this.offer);
    }
  }

  private hasFreeCore() {
    return !this.disbanded && threadsAtWork() < this.threads;
  }

  /** Helpers cost memory, so they multiply only as fast as they find work. */
  private mayGrow() {
    const useful = [...this.helpers].filter(({ hasFoundWork }) => hasFoundWork).length;
    return this.helpers.size < Math.min(this.mostHelpers, 3 + 2 * useful);
  }

  /** Gives the leader its step's result, or else the step to do. */
  private answerLeader() {
    if (!this.awaited) return;
    const { step, leader, stopTimer } = this.awaited;
    this.awaited = undefined;
    stopTimer?.();
    this.taken.add(step);
    leader.answer(this.results.get(step) ?? "yours");
    this.results.delete(step);
  }

  private answerHelper(helper: Helper, step: string) {
    if (!this.hasFreeCore()) return;
    helper.wants = undefined;
    if (this.taken.has(step)) {
      helper.thread.answer("taken");
      return;
    }
    this.taken.add(step);
    [helper.doing, helper.hasFoundWork] = [step, true];
    helper.thread.answer("yours");
  }

  /** A helper's answer does not count, nor does its failure: the leader does any step that it leaves. */
  private async help(helper: Helper, offer: Call) {
    helper.making = offer;
    await helper.thread
      .run(offer, "helper", {
        notice: (notice) => this.hear(notice),
        claim: (step) => {
          [helper.doing, helper.wants] = [undefined, step];
          this.schedule();
        },
      })
      .catch(() => undefined);
    helper.made = offer;
    helper.making = helper.doing = helper.wants = undefined;
    this.schedule();
  }

  private disband() {
    this.disbanded = true;
    for (const { thread } of this.helpers) thread.end();
    this.helpers.clear();
    this.answerLeader();
  }
}
