// Checks what callers pass, since most of them have no compiler to do it.
import type { Bytes } from "./bridge/protocol";
import { LmcipherError } from "./errors";

/** Text, which stands for its UTF-8, or bytes. They are copied at once, and never changed. */
export type Input = string | ArrayBuffer | ArrayBufferView;

export const badArgument = (message: string) => new LmcipherError("argument", message);

/** The class of a value, by a test that also works on values from another frame or a test runner's sandbox. */
const classOf = (value: unknown) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** Names a value in an error. A string is never quoted, since it may be a secret. */
function describe(value: unknown): string {
  if (typeof value === "string") return value ? "a string" : "an empty string";
  if (typeof value === "number" || typeof value === "boolean" || value === null || value === undefined) return String(value);
  return `of type ${classOf(value)}`;
}

/** The values that an argument or option may have. */
export interface Rule {
  expected: string;
  allows: (value: unknown) => boolean;
}

/** Half of a surrogate pair has no UTF-8, and would silently become another character. */
const hasLoneSurrogate = (value: unknown) => typeof value === "string" && /\p{Surrogate}/u.test(value);

export const isBytes = (value: unknown): value is Exclude<Input, string> => ArrayBuffer.isView(value) || classOf(value) === "ArrayBuffer";

export const aBoolean: Rule = { expected: "true or false", allows: (value) => typeof value === "boolean" };
export const aString: Rule = { expected: "a string", allows: (value) => typeof value === "string" };
export const anInput: Rule = { expected: "a string or bytes", allows: (value) => typeof value === "string" || isBytes(value) };
export const aFunction: Rule = { expected: "a function", allows: (value) => typeof value === "function" };
export const aSignal: Rule = { expected: "an AbortSignal", allows: (value) => classOf(value) === "AbortSignal" };
export const strings: Rule = { expected: "an array of strings", allows: (value) => Array.isArray(value) && [...(value as unknown[])].every(aString.allows) };
export const oneOf = (...names: string[]): Rule => ({ expected: `one of ${names.join(", ")}`, allows: (value) => names.includes(value as string) });
export const wholeFrom = (least: number): Rule => ({
  expected: `a whole number from ${least}`,
  allows: (value) => Number.isSafeInteger(value) && (value as number) >= least,
});

function check(name: string, value: unknown, { expected, allows }: Rule) {
  if (!allows(value)) throw badArgument(`${name} must be ${expected}; it is ${describe(value)}`);
  if (hasLoneSurrogate(value)) throw badArgument(`${name} holds half of a surrogate pair, so it is not valid text`);
}

/** Returns the options if each is known and keeps its rule. One that is undefined counts as absent. */
export function checkOptions<Options extends object>(options: Options | undefined, rules: Record<keyof Options, Rule>): Partial<Options> {
  if (options === undefined) return {};
  check("the options", options, { expected: "an object", allows: (value) => classOf(value) === "Object" });
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) throw badArgument(`there is no option "${name}"; there are ${Object.keys(rules).join(", ")}`);
    if (value !== undefined) check(`the option ${name}`, value, rules[name as keyof Options]);
  }
  return options;
}

/** Returns a copy of an input's bytes. */
export function bytesOf(name: string, input: Input, limitMiB: number): Bytes {
  check(name, input, anInput);
  const checkSize = (size: number) => {
    if (size > limitMiB * 2 ** 20) throw new LmcipherError("input", `${name} is past the limit of ${limitMiB} MiB`);
  };
  if (typeof input !== "string") {
    checkSize(input.byteLength);
    return (ArrayBuffer.isView(input) ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : new Uint8Array(input)).slice();
  }
  checkSize(input.length);
  const bytes = new TextEncoder().encode(input);
  checkSize(bytes.length);
  return bytes;
}
