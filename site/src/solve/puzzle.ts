// What is known of one puzzle under one set of options: its symbols, its true answer if any, and the solver's.
import { isDownloadFailure } from "../core/core";
import {
  type Answer,
  type Layout,
  openToken,
  readPuzzle,
  readWithoutHeadings,
  type Solution,
  solve,
  unlessRefused,
} from "./calls";
import { isSymbolTable } from "./ciphers";
import { exampleAnswer } from "./examples";
import { hasCodes } from "./garbled";
import { unsolved } from "./grid";
import { modelFile, query } from "./options";
import type { Origin } from "./source";

/** How many of the solver's answers a solution by hand is looked for among. */
const answersToCompare = 20;

export class Puzzle {
  /** The puzzle cut into symbols, with nothing solved. */
  layout: Layout | undefined;
  /** The letters that the option "Known letters" settles. */
  given = new Map<string, string>();
  /** The setter's answer. It is known for an example, and for a puzzle that this site made. */
  truth: Omit<Answer, "score" | "cipher"> | undefined;
  /** Whether the link held an answer that is damaged, or is another puzzle's. */
  badToken = false;
  /** The solver's answers without the user's letters, once they have been needed. */
  unaided: Solution | undefined;

  /** Whether the layout is known to leave out any heading. */
  private located = false;

  constructor(private readonly origin?: Origin) {}

  /**
   * Finds the symbols quickly, taking the whole text for cipher. If the core refuses that reading, nothing is
   * thrown: a heading may be the cause, and leaveOutHeadings and the solver report any real fault.
   */
  async read(signal: AbortSignal) {
    if (this.layout) return;
    const asked = query();
    if (hasCodes(asked.text)) return;
    const made = await this.openToken(signal);
    const quick = await unlessRefused(readPuzzle(asked, { signal, data: modelFile() }));
    const truth = made
      ? { ...made.answer, plaintext: this.origin?.plaintext ?? made.answer.plaintext }
      : exampleAnswer(asked.text);
    if (quick) this.setLayout(quick);
    this.layout = made?.layout ?? quick;
    // Under some options an example has other symbols than its answer does.
    if (this.layout?.symbols.every(({ name }) => truth?.key[name])) this.truth = truth;
    this.located = this.truth !== undefined && quick !== undefined;
  }

  /**
   * Finds the symbols again without any heading or other plain text, which may need a download.
   * Returns false if that failed, so that the whole text is still taken for cipher.
   */
  async leaveOutHeadings(signal: AbortSignal): Promise<boolean> {
    if (this.located) return true;
    try {
      this.setLayout(await readWithoutHeadings(query(), { signal, data: modelFile() }));
      this.located = true;
    } catch (error) {
      if (!this.layout || !isDownloadFailure(error)) throw error;
    }
    return this.located;
  }

  /** Takes the solver's way of cutting up the puzzle, unless the right way is known. */
  adopt({ layout, result }: Solution) {
    if (this.truth || !isSymbolTable(result)) return;
    const outline = (l: Layout | undefined) =>
      JSON.stringify([l?.reading, l?.letters, l?.symbols.map(({ name, count }) => [name, count])]);
    if (outline(layout) !== outline(this.layout)) this.layout = { ...layout, cells: unsolved(layout.cells) };
    this.located = true;
  }

  async solveUnaided(signal: AbortSignal): Promise<Solution> {
    const missedLanguages = this.unaided?.untried && this.unaided.result.verdict !== "solved";
    if (!this.unaided || missedLanguages)
      this.unaided = await solve({ ...query(), top: answersToCompare }, { signal, data: modelFile() });
    this.adopt(this.unaided);
    return this.unaided;
  }

  private setLayout(layout: Layout) {
    if (!this.truth) this.layout = layout;
    this.given = new Map(layout.symbols.flatMap(({ name, given }) => (given === undefined ? [] : [[name, given]])));
  }

  private async openToken(signal: AbortSignal) {
    if (this.origin?.token === undefined) return undefined;
    const made = await unlessRefused(openToken({ text: this.origin.text, token: this.origin.token }, { signal }));
    this.badToken = made === undefined;
    return made;
  }
}
