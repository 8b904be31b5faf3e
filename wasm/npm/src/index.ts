// The package's public API.
export type { Input } from "./arguments";
export type { Answer, CipherProgress, Progress, Puzzle, Summary, Verdict } from "./bridge/calls.gen";
export { decrypt, type DecryptOptions, encrypt, type EncryptOptions, inspect, keygen } from "./cipher";
export { type ErrorCode, LmcipherError } from "./errors";
export { type Language, puzzle, type PuzzleOptions, type Result, solve, type SolveOptions } from "./puzzles";
