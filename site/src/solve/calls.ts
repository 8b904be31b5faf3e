// The calls of wasm/browser/solve.go and puzzle.go. The Go types have the details.
import { defineCall } from "../core/core";
import type { Bytes } from "../core/protocol";

export type Key = Record<string, string>;

export interface Query {
  text: string;
  language?: string;
  hints?: string[];
  cribs?: string[];
  alphabet?: string;
  noSelf?: boolean;
  homophonic?: boolean;
  top?: number;
  timeout?: number;
  exact?: boolean;
  order?: number;
  program?: boolean;
}

export interface Cell {
  text: string;
  symbol?: string;
  plain: string;
  mark?: string;
}

export interface Layout {
  cells: Cell[];
  cut: boolean;
  symbols: { name: string; text: string; count: number; given?: string }[];
  reading: string;
  letters: string;
}

export interface Answer {
  plaintext: string;
  key: Key;
  score: number;
  probability?: number;
  alphabet?: string;
  keyword?: string;
  shift?: number;
  multiplier?: number;
  rule?: string;
}

export interface Result extends Answer {
  optimal: boolean;
  verdict: "solved" | "uncertain" | "unreadable";
  language: string;
  reading: string;
  unsure: string[];
  stretches?: { kind: string; line: number; text: string; plaintext: string }[];
  notes?: { text: string; option?: string }[];
  alternatives?: Answer[];
  timedOut: boolean;
  order?: number;
  bound?: number;
  gap?: number;
  nodes?: number;
  searchSeconds?: number;
}

export interface Solution {
  result: Result;
  layout: Layout;
  seconds: number;
  untried?: string[];
  /** The integer program, if it was asked for. */
  data?: Bytes;
}

export interface Progress {
  stage: "searching" | "proving";
  language: string;
  key?: Key;
  score?: number;
  bound?: number;
}

export interface Recipe {
  text: string;
  language: string;
  alphabet: string;
  keyword: string;
  groups: boolean;
  seed: string;
}

export interface Exercise {
  answer: Omit<Answer, "score"> & { ciphertext: string };
  layout: Layout;
  token: string;
}

export const solve = defineCall<Query, Solution, Progress>("solve");
export const readText = defineCall<null, string>("readText");
export const readPuzzle = defineCall<Query, Layout>("readPuzzle");
export const readWithoutHeadings = defineCall<Query, Layout>("readWithoutHeadings");
export const makePuzzle = defineCall<Recipe, Exercise>("makePuzzle");
export const openToken = defineCall<{ text: string; token: string }, Exercise>("openToken");
export const letterShares = defineCall<string, Record<string, number>>("letterShares");
