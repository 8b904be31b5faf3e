export { type ErrorCode, LmcipherError } from "./errors";
