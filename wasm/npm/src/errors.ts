/**
 * What went wrong:
 * - `argument`: an argument or an option is missing, unknown, out of range or of the wrong type
 * - `input`: the text or message is refused, as when it is empty or too long; or so is a hint, keyword or font key for it
 * - `keyfile`: the option `key` is not the contents of a key file
 * - `key`: the key or passphrase is not this ciphertext's
 * - `format`: this is no ciphertext, or is one from a later version
 * - `damaged`: the ciphertext was altered or cut short
 * - `digest`: the ciphertext is genuine, but the model recited something else
 * - `model`: the ciphertext needs another model than the built-in one
 * - `download`: a file of the package could not be loaded; the next call tries again
 * - `internal`: the core failed, perhaps for want of memory
 */
export type ErrorCode = "argument" | "input" | "keyfile" | "key" | "format" | "damaged" | "digest" | "model" | "download" | "internal";

/** What every function rejects with, unless it is aborted. Test its code: its message may be reworded. */
export class LmcipherError extends Error {
  override readonly name = "LmcipherError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause: unknown },
  ) {
    super(message, options);
  }
}

/** An error that comes from the core itself, unlike a failed download. */
export class CoreError extends LmcipherError {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
