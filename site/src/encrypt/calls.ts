// The calls of wasm/browser/cipher.go.
import { defineCall } from "../core/core";
import type { Bytes } from "../core/protocol";

export interface Secret {
  key?: string;
  passphrase?: string;
}

/** The model at one step: what it recites, in base64, and the signs of the first chunk's θ. */
export interface Frame {
  step: number;
  text: string;
  theta: string;
}

export interface Progress {
  bytes: number;
  total: number;
  frames?: Frame[];
}

interface Result {
  data: Bytes;
  seconds: number;
  variant: string;
}

export const newKey = defineCall<null, string>("newKey");
export const readKey = defineCall<null, string>("readKey");
export const encrypt = defineCall<Secret, Result, Progress>("encrypt");
export const decrypt = defineCall<Secret, Result, Progress>("decrypt");
export const armor = defineCall<null, string>("armor");
/** Gives base64, or null for an empty message. */
export const guess = defineCall<null, string | null>("guess");
