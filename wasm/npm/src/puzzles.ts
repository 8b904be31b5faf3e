// Breaking and making classical ciphers.
import { languages } from "#manifest";
import { aBoolean, aString, bytesOf, checkOptions, type Input, isBytes, oneOf, type Rule, strings, wholeFrom } from "./arguments";
import type { Result as CoreResult, Progress, Puzzle } from "./bridge/calls.gen";
import { type AbortOptions, abortRules, core, type WorkOptions, workRules } from "./work";

/** The first is the core's own limit, which is met here before the text is copied. */
const textLimitMiB = 4;
const modelLimitMiB = 64;

/** A built-in language, or the bytes of a model from `lmcipher ngram train`. */
export type Language = "en" | "es" | "de" | "fr" | "it" | "la" | ArrayBuffer | ArrayBufferView;

/** What `solve` found. The fields left out are filled in only for the site's Solve page. */
export type Result = Omit<CoreResult, "cells" | "coincidence">;

export interface SolveOptions extends WorkOptions<Progress> {
  /** By default English is tried, and the others if that reads badly. */
  language?: Language | undefined;
  /** Insists on a cipher, such as "vigenere". By default all are tried. */
  cipher?: string | undefined;
  /** The `fontKey` of an earlier result for garbled text from a PDF, perhaps corrected. */
  fontKey?: string | undefined;
  /** Known letters, each as "Q=e" or "QWBYQ=racer". */
  hints?: readonly string[] | undefined;
  /** Pieces of text that are somewhere in the answer. */
  cribs?: readonly string[] | undefined;
  /** No letter stands for itself. */
  noSelf?: boolean | undefined;
  /** A letter may have several symbols. */
  homophonic?: boolean | undefined;
  /** Insists on a keyword alphabet. */
  alphabet?: "k1" | "k2" | "k3" | undefined;
  /** How many answers to give, counting the best. The others are the result's `alternatives`. */
  top?: number | undefined;
  /** Finds the most probable key of a substitution under a letter model, with a proof. */
  exact?: boolean | undefined;
  /** The order of that model, from 1 to 5. The default is 3. */
  order?: number | undefined;
  /** Gives the best so far after this long, with `timedOut` set. Loading a language does not count. */
  timeoutMs?: number | undefined;
}

export interface PuzzleOptions extends AbortOptions {
  /** The default is English. */
  language?: Language | undefined;
  /** The default is "substitution". */
  cipher?: string | undefined;
  /** The kind of a substitution's key. The default is "random". */
  alphabet?: "random" | "caesar" | "k1" | "k2" | "k3" | undefined;
  /** The word of the key, or "KEY,SQUARE" if it has two. By default common words are drawn. */
  keyword?: string | undefined;
  /** Drops spaces and punctuation, and writes groups of five. */
  groups?: boolean | undefined;
  /** The same seed gives the same puzzle, here and with `lmcipher puzzle --seed`. */
  seed?: number | undefined;
}

const builtIn = oneOf(...Object.keys(languages));
const aLanguage: Rule = { expected: `${builtIn.expected}, or the bytes of a model`, allows: (value) => builtIn.allows(value) || isBytes(value) };
const aDuration: Rule = { expected: "a number above 0 and below 2³¹", allows: (value) => typeof value === "number" && value > 0 && value < 2 ** 31 };

const solveRules = {
  language: aLanguage,
  cipher: aString,
  fontKey: aString,
  hints: strings,
  cribs: strings,
  noSelf: aBoolean,
  homophonic: aBoolean,
  alphabet: oneOf("k1", "k2", "k3"),
  top: wholeFrom(1),
  exact: aBoolean,
  order: wholeFrom(1),
  timeoutMs: aDuration,
  ...workRules,
};

const puzzleRules = {
  language: aLanguage,
  cipher: aString,
  alphabet: oneOf("random", "caesar", "k1", "k2", "k3"),
  keyword: aString,
  groups: aBoolean,
  seed: wholeFrom(0),
  ...abortRules,
};

/** Returns a text and its language as the core takes them: the user's own model, which it calls "file", follows the text. */
function withLanguage(input: Input, language: Language | undefined) {
  const text = bytesOf("the text", input, textLimitMiB);
  if (language === undefined || typeof language === "string") return { data: text, textBytes: text.length, language };
  const model = bytesOf("the model", language, modelLimitMiB);
  const data = new Uint8Array(text.length + model.length);
  data.set(text);
  data.set(model, text.length);
  return { data, textBytes: text.length, language: "file" };
}

/**
 * Finds out what cipher a text of up to 4 MiB is in and solves it, or repairs a PDF's garbled text.
 * The result is that of `lmcipher solve --json`. A text that cannot be solved is no error: see the result's `verdict`.
 */
export async function solve(text: Input, options?: SolveOptions): Promise<Result> {
  const { language: wanted, hints = [], cribs = [], timeoutMs = 0, signal, onProgress, threads, ...rest } = checkOptions(options, solveRules);
  const { data, textBytes, language } = withLanguage(text, wanted);
  const search = { ...rest, text: "", language, hints: [...hints], cribs: [...cribs], timeout: timeoutMs / 1000 };
  return core().call("solveFile", { options: search, textBytes }, { data, signal, onProgress, threads });
}

/** Enciphers a text, for play: it keeps nothing secret. The result is that of `lmcipher puzzle --json`. */
export async function puzzle(text: Input, options?: PuzzleOptions): Promise<Puzzle> {
  const { language, signal, ...recipe } = checkOptions(options, puzzleRules);
  const { data, ...source } = withLanguage(text, language);
  return core().call("puzzleFromFile", { ...recipe, ...source }, { data, signal });
}
