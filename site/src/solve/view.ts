// Draws the workspace from its state.
import { byId, fill } from "../ui/dom";
import { answersOf, showAnswer } from "./answer";
import type { CellStyle } from "./board";
import { isSymbolTable } from "./ciphers";
import { showEvidence } from "./evidence";
import { showFrequencies } from "./frequencies";
import { isRepair } from "./garbled";
import { showPicker } from "./picker";
import type { Workspace } from "./workspace";

const help = {
  hand: "Choose a symbol, and type its letter or a whole word. Hint reveals one. Check strikes out mistakes, and marks in violet what the solver cannot confirm.",
  solver:
    "Choose a symbol to pin its letter or type another, and it solves again. Pinned letters are yellow, and unsure ones violet with a dotted line.",
};

const show = (id: string, visible: boolean) => (byId(id, HTMLElement).hidden = !visible);
const enable = (id: string, usable: boolean) => (byId(id, HTMLButtonElement).disabled = !usable);

/** Returns the solution on show. While the solver runs again that is the previous one, which is then stale. */
function onShow({ solution, answerIndex, previous, task, lines, mode }: Workspace) {
  if (solution) return { solution, answerIndex, stale: false };
  return previous && task.running && !lines && mode !== "hand" ? { ...previous, stale: true } : undefined;
}

/** Returns a function that gives each symbol's letter and mark. */
function cellStyles(workspace: Workspace): (symbol: string) => CellStyle {
  const { mode, puzzle, pins, marking } = workspace;
  const shown = onShow(workspace);
  const key =
    shown && isSymbolTable(shown.solution.result) ? answersOf(shown.solution.result)[shown.answerIndex]?.key : undefined;
  const wrong = new Set(marking?.wrong ?? workspace.wrongInAnswer);
  const unsure = new Set(marking?.disputed ?? workspace.result?.unsure);
  return (symbol) => {
    const [given, pin] = [puzzle.given.get(symbol), pins.letters.get(symbol)];
    const letter = given ?? pin ?? key?.[symbol];
    if (wrong.has(symbol)) return { letter, mark: "wrong" };
    if (given !== undefined) return { letter, mark: "given" };
    if (pin !== undefined && mode !== "hand") return { letter, mark: "pinned" };
    return { letter, mark: unsure.has(symbol) ? "unsure" : undefined };
  };
}

function drawButtons({ mode, puzzle, pins, solution, lines, task }: Workspace) {
  const hasBoard = puzzle.layout !== undefined && !lines;
  for (const id of ["hint", "check"]) {
    show(id, mode === "hand");
    enable(id, hasBoard);
  }
  enable("undo", pins.canUndo);
  enable("redo", pins.canRedo);
  enable("clear", pins.letters.size > 0);
  show("order", mode === "exact");
  show("lines", lines !== undefined);
  show("copy", Boolean(solution ?? lines));
  show("save-json", Boolean(solution ?? lines));
  show("save-program", mode === "exact" && solution !== undefined);
  for (const id of ["correct-key", "save-key"]) show(id, solution?.result.fontKey !== undefined);
  show("worksheet-open", hasBoard && solution?.result.fontKey === undefined);
  if (mode !== "exact" || !(solution ?? task.running)) show("proof", false);
}

export function draw(workspace: Workspace) {
  const { board, pins, selected, language } = workspace;
  const byHand = workspace.mode === "hand";
  const shown = onShow(workspace);
  const layout = workspace.lines || (shown && isRepair(shown.solution.result)) ? undefined : workspace.puzzle.layout;
  const styleOf = cellStyles(workspace);
  drawButtons(workspace);
  byId("workspace", HTMLElement).classList.toggle("stale", shown?.stale ?? false);

  show("board-frame", layout !== undefined && (!shown || isSymbolTable(shown.solution.result)));
  // The word breaks that the solver restored belong to its best answer alone.
  const cells = (shown?.answerIndex === 0 ? shown.solution.layout : layout)?.cells ?? [];
  board.show(cells, styleOf, selected ?? workspace.lastHint?.symbol);
  fill(byId("board-help", HTMLElement), layout?.cut && "This is the start of the puzzle. ", byHand ? help.hand : help.solver);
  showPicker(
    layout && selected !== undefined
      ? {
          symbol: selected,
          letters: layout.letters,
          current: styleOf(selected).letter,
          pinned: pins.letters.has(selected),
          taken: new Set(workspace.entered.values()),
          pick: (letter) => {
            board.focus();
            if (byHand && letter !== undefined) board.type(letter);
            else workspace.setLetter(selected, letter);
          },
          close: () => workspace.deselect(),
        }
      : undefined,
  );
  showAnswer(shown?.solution, shown?.answerIndex ?? 0, (index) => workspace.pick(index));
  showEvidence(workspace.result);
  showFrequencies({
    layout,
    language,
    selected,
    letterOf: (symbol) => styleOf(symbol).letter,
    select: (symbol) => board.seek(symbol),
  });
}
