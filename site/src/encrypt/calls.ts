// The calls of wasm/browser/cipher.go.
import { defineCall } from "../core/core";

export type * from "lmcipher/bridge";

export const newKey = defineCall("newKey");
export const readKey = defineCall("readKey");
export const encrypt = defineCall("encrypt");
export const surprisal = defineCall("surprisal");
export const decrypt = defineCall("decrypt");
export const armor = defineCall("armor");
export const guess = defineCall("guess");
