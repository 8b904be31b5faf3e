// Taking the answer elsewhere: the clipboard, files and the worksheet.
import { byId, onClick } from "../ui/dom";
import { copyOnClick, saveFile } from "../ui/files";
import { Task } from "../ui/task";
import { solverQuery } from "./by-solver";
import { type Key, type Solution, solve } from "./calls";
import { isSymbolTable } from "./ciphers";
import { unsureSymbols } from "./marking";
import { editKey, modelFile, query } from "./options";
import { findPick, ledBy } from "./pick";
import { untriedWarning } from "./summary";
import { showWorksheet } from "./worksheet";
import type { Workspace } from "./workspace";

export const exportTask = new Task(byId("export-task", HTMLElement));

/** Returns an unaided solution's result, led by the runner-up that the user picked if there is one. */
async function ledByPick(solution: Solution, picked: Key | undefined, signal: AbortSignal) {
  const noPins = new Map<string, string>();
  const index = picked && (await findPick(solution, picked, noPins, query(), signal));
  return ledBy(solution, index ?? 0, noPins);
}

/** Opens a worksheet with the true answer if it is known, and otherwise with as much as the solver vouches for. */
async function openWorksheet(workspace: Workspace, signal: AbortSignal) {
  const { puzzle } = workspace;
  if (puzzle.layout && puzzle.truth) {
    showWorksheet([{ layout: puzzle.layout, answer: puzzle.truth }]);
    return;
  }
  // The exact search knows no words, so the default solver's answer is the better guess.
  const shown = workspace.mode === "solver" ? workspace.solution : undefined;
  const solution = shown ?? (await puzzle.solveUnaided(signal));
  const { layout, untried } = solution;
  const result = (shown && workspace.result) ?? (await ledByPick(solution, workspace.picked, signal));
  if (result.verdict === "unreadable") {
    const warning = `The solver did not solve this puzzle, so the worksheet has no answer page and gives no letters. ${untriedWarning(untried)}`;
    showWorksheet([{ layout: puzzle.layout ?? layout }], [warning]);
    return;
  }
  if (!isSymbolTable(result)) {
    const caveat = result.verdict === "solved" ? "This is the solver's answer." : "This is the solver's guess, and may be wrong.";
    showWorksheet([{ layout, ciphertext: query().text, answer: result, caveat }]);
    return;
  }
  const fixed = shown ? workspace.entered : puzzle.given;
  const unsure = unsureSymbols(result).filter((symbol) => !fixed.has(symbol));
  const doubtful = unsure.length > 0 || result.verdict !== "solved";
  const caveat = doubtful
    ? "This is the solver's guess, and may be wrong. A question mark follows each letter that it is not sure of."
    : "This is the solver's answer; the setter's is not known.";
  const warnings = doubtful ? ["The solver is not sure of its answer. Read the answer page before you print."] : [];
  showWorksheet([{ layout, answer: result, unsure, caveat }], warnings);
}

export function startExports(workspace: Workspace) {
  copyOnClick(
    byId("copy", HTMLButtonElement),
    () =>
      workspace.result?.plaintext ??
      workspace.lines?.map((line) => ("error" in line || line.verdict === "unreadable" ? "" : line.plaintext)).join("\n") ??
      "",
  );
  onClick("save-json", () => {
    const results = workspace.lines ?? [workspace.result];
    saveFile(workspace.lines ? "answers.jsonl" : "answer.json", results.map((result) => `${JSON.stringify(result)}\n`).join(""));
  });
  onClick("save-key", () => saveFile("fonts.key", workspace.result?.fontKey ?? ""));
  onClick("correct-key", () => editKey(workspace.result?.fontKey ?? ""));
  onClick("save-program", () => {
    const args = { ...solverQuery(workspace), program: true };
    return exportTask.queue("Writing the program", async (signal) => {
      const { data } = await solve(args, { signal, data: modelFile() });
      saveFile("puzzle.lp", data);
    });
  });
  onClick("worksheet-open", () => exportTask.queue("Solving, for the answer page", (signal) => openWorksheet(workspace, signal)));
}
