// Keys, encryption and decryption, with the built-in model tiny.
import { aBoolean, anInput, badArgument, bytesOf, checkOptions, type Input, type Rule } from "./arguments";
import type { CipherProgress, Secret, Summary } from "./bridge/calls.gen";
import type { Bytes } from "./bridge/protocol";
import { LmcipherError } from "./errors";
import { type AbortOptions, abortRules, core, type WorkOptions, workRules } from "./work";

/** A message is held whole in wasm's memory, beside its ciphertext, which is up to 3.5 times as long with armor. */
const messageLimitMiB = 64;
const ciphertextLimitMiB = 256;
/** The core has a lower limit. */
const keyLimitMiB = 1;

/** The contents of a key file, or else a passphrase. */
export type SecretOptions = { key: Input; passphrase?: undefined } | { passphrase: string; key?: undefined };

export type DecryptOptions = SecretOptions & WorkOptions<CipherProgress>;

export type EncryptOptions = DecryptOptions & {
  /** Gives a string that can be pasted or mailed, in place of bytes. */
  armor?: boolean | undefined;
  /** Makes the ciphertext as small as the model allows. Its size then tells how predictable the message is. */
  compact?: boolean | undefined;
};

const aPassphrase: Rule = { expected: "a string that is not empty", allows: (value) => typeof value === "string" && value !== "" };
const decryptRules = { key: anInput, passphrase: aPassphrase, ...workRules };
const encryptRules = { ...decryptRules, armor: aBoolean, compact: aBoolean };

/** Says that an error about a key file is about the option. */
function nameKey(error: unknown): never {
  throw error instanceof LmcipherError && error.code === "keyfile" ? new LmcipherError("keyfile", `the option key: ${error.message}`) : error;
}

/** Returns the secret as the core takes it. A key file's bytes may be in UTF-16, so the core reads them. */
async function secretOf({ key, passphrase, signal }: Partial<DecryptOptions>): Promise<Secret> {
  if ((key === undefined) === (passphrase === undefined)) throw badArgument("give either the option key or the option passphrase");
  if (key === undefined || typeof key === "string") return { key, passphrase };
  return { key: await core().call("readKey", null, { data: bytesOf("the key", key, keyLimitMiB), signal }).catch(nameKey) };
}

/** Returns the text of a new key file. Keep it secret: it both encrypts and decrypts. */
export async function keygen(options?: AbortOptions): Promise<string> {
  return core().call("newKey", null, checkOptions(options, abortRules));
}

/** Encrypts a message of up to 64 MiB. The ciphertext is bytes, or with `armor` a string. */
export function encrypt(message: Input, options: EncryptOptions & { armor: true }): Promise<string>;
export function encrypt(message: Input, options: EncryptOptions & { armor?: false | undefined }): Promise<Bytes>;
export function encrypt(message: Input, options: EncryptOptions): Promise<Bytes | string>;
export async function encrypt(message: Input, options: EncryptOptions): Promise<Bytes | string> {
  const data = bytesOf("the message", message, messageLimitMiB);
  const checked = checkOptions(options, encryptRules);
  const { armor, compact = false, signal, onProgress, threads } = checked;
  const args = { secret: await secretOf(checked), compact };
  const sealed = await core().call("encrypt", args, { data, signal, onProgress, threads }).catch(nameKey);
  return armor ? core().call("armor", null, { data: sealed.data, signal }) : sealed.data;
}

/** Returns the message of a ciphertext, binary or armored: all of it, checked, or nothing. */
export async function decrypt(ciphertext: Input, options: DecryptOptions): Promise<Bytes> {
  const data = bytesOf("the ciphertext", ciphertext, ciphertextLimitMiB);
  const checked = checkOptions(options, decryptRules);
  const { signal, onProgress, threads } = checked;
  const secret = await secretOf(checked);
  return (await core().call("decrypt", secret, { data, signal, onProgress, threads }).catch(nameKey)).data;
}

/** Returns what a ciphertext shows without its key, as `lmcipher inspect --json` does. Only `decrypt` can tell that it is genuine. */
export async function inspect(ciphertext: Input, options?: AbortOptions): Promise<Summary> {
  const data = bytesOf("the ciphertext", ciphertext, ciphertextLimitMiB);
  return core().call("inspect", null, { data, signal: checkOptions(options, abortRules).signal });
}
