// The site's way in, which reaches every call of the core. Its tsconfig.json names this "lmcipher/bridge"; the tarball leaves it out.
export { languages } from "#manifest";
export { CoreError } from "../errors";
export { loadProgram, onLoading } from "./assets";
export type * from "./calls.gen";
export { type CallOptions, Core } from "./core";
export type { Bytes } from "./protocol";
