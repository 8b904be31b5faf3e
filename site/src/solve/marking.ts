// Comparing letters entered by hand with the true answer, or else with the solver's.
import { answersOf } from "./answer";
import type { Answer, Key, Result } from "./calls";
import type { Letters } from "./pins";

/** The answer that letters are compared with. */
export interface Reference {
  key: Key;
  /** The symbols whose letters in the key may be wrong. */
  unsure: string[];
  /** The solver's answers, best first. There are none if the key is the true one. */
  guesses: Answer[];
  /** Some of the cipher is under another key, or was not read, and so is not on the board. */
  partial: boolean;
}

export const trueReference = (key: Key): Reference => ({ key, unsure: [], guesses: [], partial: false });

/** The symbols whose letters the solver does not vouch for. If the verdict is not "solved", that is all of them. */
export const unsureSymbols = ({ verdict, unsure, key }: Result) => (verdict === "solved" ? unsure : Object.keys(key));

export const solverReference = (result: Result): Reference => ({
  key: result.key,
  unsure: unsureSymbols(result),
  guesses: answersOf(result),
  partial: result.stretches?.some(({ kind }) => kind !== "clear") ?? false,
});

export interface Marking {
  blank: string[];
  /** The symbols that differ from the reference where it is sure. */
  wrong: string[];
  /** The symbols that differ from the reference where it is not. */
  disputed: string[];
  /** The solver's likeliest answer that has all the letters entered. */
  match: Answer | undefined;
}

/** Sorts the symbols by how their letters compare. Each list keeps the order of `symbols`. */
export function mark(symbols: string[], letters: Letters, { key, unsure, guesses }: Reference): Marking {
  const entered = symbols.filter((symbol) => letters.has(symbol));
  const different = entered.filter((symbol) => letters.get(symbol) !== key[symbol]);
  return {
    blank: symbols.filter((symbol) => !letters.has(symbol)),
    wrong: different.filter((symbol) => !unsure.includes(symbol)),
    disputed: different.filter((symbol) => unsure.includes(symbol)),
    match: guesses.find((guess) => entered.every((symbol) => guess.key[symbol] === letters.get(symbol))),
  };
}

export interface Hint {
  symbol: string;
  letter: string;
  sure: boolean;
}

/**
 * Picks the letter to reveal: that of the chosen symbol if it needs one, or of a mistake, or of the first blank,
 * sure ones first. A guess never replaces a letter of the user's, nor takes one from another symbol.
 */
export function nextHint(
  symbols: string[],
  letters: Letters,
  reference: Reference,
  chosen: string | undefined,
): Hint | undefined {
  const { blank, wrong, match } = mark(symbols, letters, reference);
  const used = new Set(letters.values());
  const hints = [...wrong, ...blank].flatMap((symbol): Hint[] => {
    const sure = !reference.unsure.includes(symbol);
    const letter = (sure ? reference : (match ?? reference)).key[symbol];
    return letter !== undefined && (sure || match || !used.has(letter)) ? [{ symbol, letter, sure }] : [];
  });
  return hints.find(({ symbol }) => symbol === chosen) ?? hints.find(({ sure }) => sure) ?? hints[0];
}
