// The state of the puzzle being worked on. by-hand.ts and by-solver.ts do each mode's work, and view.ts draws it.
import { byId, type Child, choose, chosen, h } from "../ui/dom";
import { Task } from "../ui/task";
import { answersOf } from "./answer";
import { Board } from "./board";
import { lettersChanged, readByHand } from "./by-hand";
import { orderBox, runSolver, summarise } from "./by-solver";
import type { Key, Result, Solution } from "./calls";
import { isSymbolTable } from "./ciphers";
import type { LineOutcome } from "./lines";
import type { Marking } from "./marking";
import { isHomophonic, chosenLanguage } from "./options";
import { ledBy } from "./pick";
import { type Letters, Pins, type SavedPins } from "./pins";
import { Puzzle } from "./puzzle";
import { draw } from "./view";

export type Mode = "hand" | "solver" | "exact";

export interface SavedWorkspace {
  mode: Mode;
  order: string;
  pins: SavedPins;
  picked?: Key;
}

/** The old board stays for this long after a change, so that it does not flicker if the new one comes quickly. */
const redrawDelayMs = 150;

/** Returns the letter itself if the alphabet has it, and otherwise its plain form: e for é, and ss for ß. */
const spell = (letter: string, alphabet: string): string[] =>
  alphabet.includes(letter) ? [letter] : (letter.toUpperCase().toLowerCase().normalize("NFKD").match(/\p{L}/gu) ?? []);

export class Workspace {
  readonly task = new Task(byId("solve-task", HTMLElement));
  readonly pins = new Pins(() => this.pinsChanged());
  readonly board = new Board({
    select: (symbol) => this.select(symbol),
    type: (symbol, letter) => this.setLetter(symbol, letter),
    spell: (character) => spell(character, this.puzzle.layout?.letters ?? ""),
    confirm: (symbol) => {
      if (this.mode === "hand") this.select(symbol);
      else this.setLetter(symbol, this.pins.letters.has(symbol) ? undefined : this.result?.key[symbol]);
    },
  });

  puzzle = new Puzzle();
  selected: string | undefined;

  /** What the solver last gave, in the modes Solver and Exact. */
  solution: Solution | undefined;
  /** Which of its answers is on show. 0 is its best. */
  answerIndex = 0;
  /** The runner-up that the user picked. It is looked for again each time that the solver runs. */
  picked: Key | undefined;
  /** The last solution and answer on show. They stay on the board, dimmed, while the solver runs again. */
  previous: { solution: Solution; answerIndex: number } | undefined;
  /** The outcomes so far, when each line is solved as a puzzle. */
  lines: LineOutcome[] | undefined;

  /** What the last Hint and the last Check found. Both are dropped when a letter changes. */
  lastHint: { symbol: string; message: Child } | undefined;
  marking: Marking | undefined;

  /** `changed` is called whenever there may be something new to save. */
  constructor(private readonly changed: () => void) {}

  get mode() {
    return chosen("mode") as Mode;
  }

  /** The names of the puzzle's symbols, the commonest first. */
  get symbols(): string[] {
    return this.puzzle.layout?.symbols.map(({ name }) => name) ?? [];
  }

  /** The letters from the user: those on the board, and those under Options. */
  get entered(): Letters {
    return new Map([...this.pins.letters, ...this.puzzle.given]);
  }

  /** The solver's result, led by the answer on show. */
  get result(): Result | undefined {
    return this.solution && ledBy(this.solution, this.answerIndex, this.pins.letters);
  }

  /** The symbols that the answer on show has wrong. It is undefined unless the true answer settles whether that is right. */
  get wrongInAnswer(): string[] | undefined {
    const [truth, result] = [this.puzzle.truth, this.result];
    if (!truth || !result) return undefined;
    const wrong = this.symbols.filter((symbol) => result.key[symbol] !== truth.key[symbol]);
    // Even the right key is not the right answer if the solver applied it to only part of the text.
    return wrong.length === 0 && result.stretches ? undefined : wrong;
  }

  get language() {
    return chosenLanguage() || (this.solution ?? this.puzzle.unaided)?.result.language || "en";
  }

  save(): SavedWorkspace {
    return { mode: this.mode, order: orderBox.value, pins: this.pins.save(), picked: this.picked };
  }

  restore(puzzle: Puzzle, { mode, order, pins, picked }: SavedWorkspace) {
    orderBox.value = order;
    this.pins.restore(pins);
    this.open(puzzle, mode, picked);
  }

  /** Starts again, after a change of the text or the options. */
  open(puzzle: Puzzle, mode: Mode, picked?: Key) {
    this.puzzle = puzzle;
    this.picked = picked;
    this.previous = this.selected = undefined;
    void this.enter(mode);
  }

  /** Switches to a mode, or runs the current one again. */
  async enter(mode: Mode) {
    choose("mode", mode);
    this.solution = this.lines = this.lastHint = this.marking = undefined;
    this.changed();
    const late = setTimeout(() => this.draw(), redrawDelayMs);
    if (mode === "hand") await this.task.run("Reading the puzzle", (signal) => readByHand(this, signal));
    else await this.task.run("Solving", (signal) => runSolver(this, signal));
    clearTimeout(late);
    this.draw();
  }

  setSolution(solution: Solution, answerIndex: number) {
    [this.solution, this.answerIndex] = [solution, answerIndex];
    this.previous = { solution, answerIndex };
    this.draw();
  }

  /** Shows another of the solver's answers, and keeps to it from now on. */
  pick(answerIndex: number) {
    const solution = this.solution ?? this.previous?.solution;
    if (!solution) return;
    this.picked = answerIndex > 0 && isSymbolTable(solution.result) ? answersOf(solution.result)[answerIndex]?.key : undefined;
    if (this.solution) this.setSolution(solution, answerIndex);
    else void this.enter(this.mode);
    summarise(this);
  }

  select(symbol: string | undefined) {
    this.selected = symbol;
    this.draw();
  }

  deselect() {
    if (this.selected === undefined) return;
    this.select(undefined);
    this.board.focus();
  }

  /** Gives a symbol a letter, or erases it, unless that goes against the known letters. */
  setLetter(symbol: string, letter: string | undefined) {
    const { given, layout } = this.puzzle;
    if (letter !== undefined && (given.get(symbol) === letter || !layout?.letters.includes(letter))) return;
    const conflict = [...given].find(([s, l]) => s === symbol || (l === letter && !isHomophonic()));
    if (conflict)
      this.task.say(h("p", { class: "notice" }, `${conflict[0]} is ${conflict[1]}, by the known letters under Options.`));
    else this.pins.set(symbol, letter, isHomophonic());
  }

  draw() {
    this.changed();
    draw(this);
  }

  private pinsChanged() {
    this.lastHint = this.marking = undefined;
    if (this.mode === "hand") lettersChanged(this);
    else void this.enter(this.mode);
    this.draw();
  }
}
