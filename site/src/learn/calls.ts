// The calls of wasm/browser/learn.go. Package wasm/browser/internal/lesson describes their fields.
import { Core, defineCall } from "../core/core";

/** Fine-tuning has a worker of its own, so the quick demonstrations never wait for it. */
export const tuning = new Core();
/** So has the English model, which a cancelled fine-tuning would otherwise take with it. */
export const english = new Core();

export const caesar = defineCall<{ message: string; key: number }, { alphabet: string; ciphertext: string; readings: string[] }>("learnCaesar");

export interface Candidate {
  word: string;
  chance: number;
}
export const reveal = defineCall<{ cipher: string; before: Candidate[]; sent: number; key: number }, { ciphertext: string; after: Candidate[] }>("learnOdds");

export type Vector = [number, number, number];
export type Projection = [Vector, Vector, Vector];
export interface Toy {
  projection: Projection;
  point: Vector;
  direction: Vector;
  radius: number;
  reach: number;
  descents: { path: Vector[]; arrived: boolean }[];
  guesses: Projection[];
}
export const newToy = defineCall<null, Toy>("learnToy");

export interface Luck {
  exactly: number[];
  atLeast: number[];
  winning: number;
  scores: number[];
}
export const guessing = defineCall<{ rounds: number; players: number }, Luck>("learnLuck");

export interface Frame {
  step: number;
  theta: number[];
  change: number[];
  recital: string;
}
export interface Journey {
  frames: Frame[];
  weights: number;
  dim: number;
  bob: string;
  eve: Frame;
}
interface TrialArgs {
  message: string;
  dim: number;
  untrained?: boolean;
}
export const send = defineCall<TrialArgs, Journey, number>("learnSend");
export const memorise = defineCall<TrialArgs, { memorised: boolean; steps: number }, number>("learnMemorise");

export interface Intercept {
  text: string;
  theta: number[] | null;
  dim: number;
  features: Record<string, number> | null;
}
export const ask = defineCall<{ cipher: string; shift: number; message: string }, Intercept, number>("learnAsk");
export const challenge = defineCall<{ cipher: string; shift: number; messages: string[] }, { intercept: Intercept; chosen: number }, number>("learnChallenge");

export interface Score {
  letters: string;
  unknown: string;
  bits: number[];
  each: number[][];
}
export const samples = defineCall<null, string[]>("learnSamples");
export const score = defineCall<{ text: string }, Score>("learnScore");
