// The mode By hand: reading the puzzle, Hint, Check, and what is said of a full board.
import { type Child, h } from "../ui/dom";
import { count } from "../ui/format";
import { percent } from "./answer";
import { isSymbolTable } from "./ciphers";
import { hasCodes } from "./garbled";
import { mark, type Marking, nextHint, type Reference, solverReference, trueReference } from "./marking";
import { isByLines, isHomophonic, puzzleBox } from "./options";
import { untriedWarning } from "./summary";
import type { Workspace } from "./workspace";

const notice = (kind: string, ...text: Child[]) => h("p", { class: `notice ${kind}` }, text);

/** Shows the puzzle unsolved. */
export async function readByHand(workspace: Workspace, signal: AbortSignal) {
  const { puzzle, task } = workspace;
  if (!puzzleBox.value.trim()) {
    task.say("Paste a puzzle above, or try an example.");
    return;
  }
  if (hasCodes(puzzleBox.value)) {
    task.say("This looks like the garbled text of a PDF. Press Solve to repair it.");
    return;
  }
  await puzzle.read(signal);
  workspace.draw();
  const located = await puzzle.leaveOutHeadings(signal);
  workspace.draw();
  task.say(
    describe(workspace),
    !located && ". Any heading is taken for cipher too, because the language's model could not be downloaded.",
    isByLines() && notice("advice", "By hand takes the whole text as one puzzle. Solver takes each line by itself."),
    puzzle.badToken &&
      notice(
        "advice",
        "The answer in the link is damaged, or belongs to another puzzle. Hint and Check will go by the solver's answer.",
      ),
  );
  if (isFull(workspace)) await reviewFullBoard(workspace, signal);
}

/** Replaces whatever was said of the letters before they changed. */
export function lettersChanged(workspace: Workspace) {
  workspace.task.say(describe(workspace));
  if (isFull(workspace)) void workspace.task.queue("Checking", (signal) => reviewFullBoard(workspace, signal));
}

export function hint(workspace: Workspace) {
  return workspace.task.queue("Finding a hint", async (signal) => {
    const reference = await findReference(workspace, signal);
    const letters = workspace.entered;
    const next = nextHint(workspace.symbols, letters, reference, workspace.selected);
    if (!next) {
      showMarking(workspace, reference, "The solver has no hint to give. ");
      return;
    }
    const { symbol, letter, sure } = next;
    const before = letters.get(symbol);
    workspace.pins.set(symbol, letter, isHomophonic());
    const words = [h("b", { class: "mono" }, symbol), sure ? " is " : " may be ", h("b", { class: "mono" }, letter)];
    workspace.lastHint = { symbol, message: [words, before === undefined ? ". " : `, not ${before}. `] };
    workspace.select(undefined);
    workspace.task.say(notice("", workspace.lastHint.message));
  });
}

export const check = (workspace: Workspace) =>
  workspace.task.queue("Checking", async (signal) => showMarking(workspace, await findReference(workspace, signal)));

const isFull = ({ symbols, entered }: Workspace) => symbols.length > 0 && symbols.every((symbol) => entered.has(symbol));

function describe({ puzzle: { layout } }: Workspace): string {
  if (!layout) return "";
  const total = layout.symbols.reduce((sum, symbol) => sum + symbol.count, 0);
  return `${count(total, "symbol")}, ${layout.symbols.length} different; read as ${layout.reading}`;
}

/** Returns the true answer if it is known, and otherwise solves the puzzle without showing the result. */
async function findReference(workspace: Workspace, signal: AbortSignal): Promise<Reference> {
  const { puzzle } = workspace;
  if (puzzle.truth) return trueReference(puzzle.truth.key);
  const { result, untried } = await puzzle.solveUnaided(signal);
  workspace.draw();
  if (result.verdict === "unreadable")
    throw new Error(
      `the solver finds no readable answer, so it cannot give hints or check letters. ${untriedWarning(untried)}`.trim(),
    );
  if (!isSymbolTable(result))
    throw new Error("by hand is for substitutions, and the solver finds this to be another kind of cipher. Choose Solver to see it");
  return solverReference(result);
}

/** Says whether a full board is right, without showing where it is not. */
async function reviewFullBoard(workspace: Workspace, signal: AbortSignal) {
  const reference = await findReference(workspace, signal);
  if (!isFull(workspace)) return;
  const marking = mark(workspace.symbols, workspace.entered, reference);
  const { kind, text } = verdict(marking, reference);
  const wrong = reference.guesses.length === 0 ? "Not quite yet." : "The solver has another answer.";
  const message = marking.wrong.length > 0 ? `${wrong} Check shows where.` : text;
  workspace.task.say(notice(kind, workspace.lastHint?.message, message));
}

function showMarking(workspace: Workspace, reference: Reference, preface?: string) {
  const marking = mark(workspace.symbols, workspace.entered, reference);
  workspace.marking = marking;
  workspace.select(undefined); // on a phone the picker would cover the marks
  const { kind, text } = verdict(marking, reference);
  workspace.task.say(notice(kind, preface, text));
}

/** Puts a marking into words. Only the true answer, or one that the solver is sure of in every letter, can confirm a solution. */
function verdict(
  { blank, wrong, disputed, match }: Marking,
  { unsure, guesses, partial }: Reference,
): { kind: "good" | ""; text: string } {
  const known = guesses.length === 0;
  const toGo = `with ${count(blank.length, "symbol")} to go.`;
  if (wrong.length > 0) {
    const symbols = count(wrong.length, "symbol");
    const finding = known ? `${symbols} ${wrong.length === 1 ? "is" : "are"} wrong` : `The solver disagrees on ${symbols}`;
    return { kind: "", text: `${finding}, struck out on the board.` };
  }
  if (disputed.length > 0) {
    const listed = match
      ? `Your letters fit one of its other answers, to which it gives ${percent(match.probability)}.`
      : "Your letters fit none of its likeliest answers.";
    const difference = `Its best guess differs on ${count(disputed.length, "symbol")} that it is not sure of.`;
    return { kind: "", text: `The solver cannot tell whether this is right. ${difference} ${listed}` };
  }
  if (known) return { kind: "good", text: blank.length > 0 ? `No mistakes so far, ${toGo}` : "You have solved it." };
  if (partial && blank.length === 0)
    return { kind: "", text: "This agrees with the solver's answer, but the part in red does not read under this key." };
  if (unsure.some((symbol) => !blank.includes(symbol))) {
    const agreement = "This agrees with the solver's best guess, but it is not sure of that";
    return { kind: "", text: blank.length > 0 ? `${agreement}, ${toGo}` : `${agreement}.` };
  }
  return {
    kind: "good",
    text: blank.length > 0 ? `The solver agrees so far, ${toGo}` : "You have solved it. The solver finds the same answer.",
  };
}
