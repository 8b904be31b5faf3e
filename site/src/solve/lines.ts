// Solving each line of the text as a puzzle of its own.
import { CoreError } from "../core/core";
import { byId, type Child, fill, h } from "../ui/dom";
import { count, sentence } from "../ui/format";
import type { Task } from "../ui/task";
import { markUnread } from "./answer";
import { type SolveArgs, type Result, solve } from "./calls";
import { modelFile } from "./options";
import { untriedNotice, verdictTag } from "./summary";

export type LineOutcome = Result | { error: string };

/** Returns what a line's row shows under Answer and under Verdict. A line that was not solved shows no attempt. */
function describe(outcome: LineOutcome): [Child, Child] {
  if ("error" in outcome) return [h("div", {}, sentence(outcome.error)), h("span", { class: "tag warn" }, "Refused")];
  const { verdict, plaintext, unsure, key, notes = [] } = outcome;
  const note = (text: string) => h("div", { class: "note" }, sentence(text));
  const readable = verdict !== "unreadable";
  const answer = [
    readable && h("div", { class: "mono is-plain" }, markUnread(plaintext, outcome)),
    readable && unsure.length > 0 && note(`unsure: ${unsure.map((symbol) => `${symbol}=${key[symbol] ?? ""}`).join(", ")}`),
    notes.map(({ text }) => note(text)),
  ];
  return [answer, verdictTag(outcome)];
}

/** Fills the table a row at a time, and adds to outcomes as it goes, so that Cancel keeps what is done. */
export async function solveLines(query: SolveArgs, outcomes: LineOutcome[], task: Task, signal: AbortSignal) {
  const lines = query.text.trimEnd().split("\n");
  const body = h("tbody");
  fill(
    byId("lines", HTMLElement),
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          ["Line", "Answer", "Verdict"].map((name) => h("th", {}, name)),
        ),
      ),
      body,
    ),
  );
  const untried = new Set<string>();
  for (const [i, text] of lines.entries()) {
    task.progress(i / lines.length, `Line ${i + 1} of ${lines.length}`);
    const outcome = await solve({ ...query, text }, { signal, data: modelFile() }).then(
      (solution) => {
        for (const language of solution.untried ?? []) untried.add(language);
        return solution.result;
      },
      (error: unknown) => {
        if (error instanceof CoreError) return { error: error.message };
        throw error;
      },
    );
    outcomes.push(outcome);
    if (!text.trim()) continue;
    const cipher = h("div", { class: "mono is-cipher" }, text);
    const [answer, verdict] = describe(outcome);
    body.append(h("tr", {}, h("td", {}, i + 1), h("td", {}, cipher, answer), h("td", {}, verdict)));
  }
  const solved = outcomes.filter((outcome) => "verdict" in outcome && outcome.verdict === "solved").length;
  task.say(`Solved ${solved} of ${count(body.children.length, "puzzle")}.`, untriedNotice([...untried]));
}
