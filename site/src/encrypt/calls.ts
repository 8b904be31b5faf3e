// The calls of wasm/browser/cipher*.go.
import { defineCall } from "../core/core";

export type * from "lmcipher/bridge";

export const newKey = defineCall("newKey");
export const readKey = defineCall("readKey");
export const encrypt = defineCall("encryptOnPage");
export const surprisal = defineCall("surprisal");
export const decrypt = defineCall("decryptOnPage");
export const armor = defineCall("armor");
export const guess = defineCall("guess");
