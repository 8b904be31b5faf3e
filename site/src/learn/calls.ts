// The calls of wasm/browser/learn.go.
import { Core, defineCall } from "../core/core";

export type * from "lmcipher/bridge";

/** Fine-tuning has a worker of its own, so the quick demonstrations never wait for it. */
export const tuning = new Core();
/** So has the English model, which a cancelled fine-tuning would otherwise take with it. */
export const english = new Core();

export const caesar = defineCall("learnCaesar");
export const reveal = defineCall("learnOdds");
export const newToy = defineCall("learnToy");
export const guessing = defineCall("learnLuck");
export const send = defineCall("learnSend");
export const memorise = defineCall("learnMemorise");
export const ask = defineCall("learnAsk");
export const challenge = defineCall("learnChallenge");
export const sizes = defineCall("learnSizes");
export const samples = defineCall("learnSamples");
export const score = defineCall("learnScore");
