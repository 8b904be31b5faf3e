// The site's way in, which reaches every call of the core. The published package does not export it.
export { languages } from "#manifest";
export { CoreError } from "../errors";
export { loadProgram, onLoading } from "./assets";
export type * from "./calls.gen";
export { type CallOptions, Core } from "./core";
export type { Bytes } from "./protocol";
