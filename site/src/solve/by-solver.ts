// The modes Solver and Exact: running the solver with the user's pins, and showing its progress.
import { languages } from "lmcipher/bridge";
import { byId, h } from "../ui/dom";
import { languageName } from "../ui/format";
import { drawBounds, type BoundsSample } from "./bounds";
import { type Key, type Layout, type Progress, type SolveArgs, solve } from "./calls";
import { chartLanguage } from "./frequencies";
import { solveLines } from "./lines";
import { drawNetwork } from "./network";
import { isByLines, modelFile, query } from "./options";
import { asHints, findPick } from "./pick";
import { summary } from "./summary";
import type { Workspace } from "./workspace";

export const orderBox = byId("order", HTMLSelectElement);

/** Returns the options and the pins, as the current mode takes them. */
export function solverQuery({ mode, puzzle, pins, lines }: Workspace): SolveArgs {
  const base = query();
  const pinned = lines ? [] : asHints(puzzle.layout, new Map([...pins.letters].filter(([symbol]) => !puzzle.given.has(symbol))));
  const exact = mode === "exact" && { exact: true, top: 1, order: Number(orderBox.value) };
  return { ...base, hints: [...(base.hints ?? []), ...pinned], ...exact };
}

export async function runSolver(workspace: Workspace, signal: AbortSignal) {
  if (isByLines()) {
    workspace.lines = [];
    workspace.draw();
    await solveLines(solverQuery(workspace), workspace.lines, workspace.task, signal);
    return;
  }
  const { puzzle, pins, picked } = workspace;
  await puzzle.read(signal);
  workspace.draw();

  const first = solverQuery(workspace);
  let { solution, samples } = await search(workspace, first, signal);
  // A pin on a symbol that only the solver's reading has could not be passed on until now.
  const complete = solverQuery(workspace);
  if (complete.hints?.some((hint) => !first.hints?.includes(hint)))
    ({ solution, samples } = await search(workspace, complete, signal));

  const index = picked && !complete.exact ? await findPick(solution, picked, pins.letters, complete, signal) : 0;
  workspace.setSolution(solution, index ?? 0);
  const { score, bound, key, searchSeconds = 0 } = solution.result;
  if (bound !== undefined) {
    samples.push({ seconds: Math.max(searchSeconds, samples.at(-1)?.seconds ?? 0), score, bound });
    drawProof(solution.layout, key, samples);
  }
  summarise(workspace, index === undefined);
  chartLanguage(workspace.language);
}

/** Says how far the answer on show can be trusted. */
export function summarise({ solution, result, answerIndex, wrongInAnswer, task }: Workspace, pickLost = false) {
  if (!solution || !result) return;
  task.say(
    summary(solution, result, { picked: answerIndex > 0, wrong: wrongInAnswer }),
    pickLost &&
      h("p", { class: "notice advice" }, "The answer that you picked does not fit these pins, so this is the solver's best."),
  );
}

/** Runs the solver once. The samples are the scores and bounds of an exact search over time. */
async function search({ task, puzzle }: Workspace, query: SolveArgs, signal: AbortSignal) {
  const samples: BoundsSample[] = [];
  let start: number | undefined;
  const onProgress = ({ stage, language, cipher, key, score = 0, bound = 0 }: Progress) => {
    if (stage !== "proving") {
      const name = language in languages ? languageName(language) : language;
      task.progress(undefined, cipher ? `Trying ${cipher}, in ${name}` : `Trying ${name}`);
      return;
    }
    start ??= performance.now();
    samples.push({ seconds: (performance.now() - start) / 1000, score, bound });
    const [first = { score, bound }] = samples;
    task.progress(1 - (bound - score) / (first.bound - first.score || 1), `Proving: ${(bound - score).toFixed(1)} bits to go`);
    if (puzzle.layout) drawProof(puzzle.layout, key, samples);
  };
  const solution = await solve(query, { signal, data: modelFile(), onProgress });
  puzzle.adopt(solution);
  return { solution, samples };
}

function drawProof(layout: Layout, key: Key | undefined, samples: BoundsSample[]) {
  byId("proof", HTMLElement).hidden = false;
  drawNetwork(layout, key);
  drawBounds(samples);
}
