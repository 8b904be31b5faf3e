// The calls of wasm/browser/solve.go, puzzle.go and make*.go.
import type { Answer } from "lmcipher/bridge";
import { CoreError, defineCall } from "../core/core";

export type * from "lmcipher/bridge";

/** The letter that each symbol stands for. */
export type Key = Answer["key"];

export const solve = defineCall("solve");
export const readText = defineCall("readText");
export const readPuzzle = defineCall("readPuzzle");
export const readWithoutHeadings = defineCall("readWithoutHeadings");
export const makePuzzle = defineCall("makePuzzle");
export const openToken = defineCall("openToken");
export const letterShares = defineCall("letterShares");

/** Gives undefined if the core refuses the call's input. Cancelling and a failed download still throw. */
export const unlessRefused = <Result>(call: Promise<Result>) =>
  call.catch((error: unknown) => {
    if (error instanceof CoreError) return undefined;
    throw error;
  });
