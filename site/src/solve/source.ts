// Where the puzzle in the text box came from, and what came with it.
import type { Values } from "./form";
import type { Shared } from "./link";
import { changedOptions, puzzleBox, setOptions } from "./options";

/** A puzzle as a link, an example or the maker supplied it. The maker also supplies the text that it enciphered. */
export interface Origin extends Shared {
  plaintext?: string;
}

/** Reports whether most of a text survives at the ends of another, as when a typing error is corrected. */
export function isCorrection(before: string, after: string): boolean {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return 2 * (head + tail) > before.length;
}

/** Returns the origin if the text box still holds exactly its puzzle, so that its answer still applies. */
export const ifUnchanged = (origin: Origin | undefined) => (origin?.text.trim() === puzzleBox.value.trim() ? origin : undefined);

/**
 * Resets the options that came with a puzzle once another has replaced it, and keeps those that
 * the user set. Returns the origin without the options that were reset.
 */
export function dropStaleOptions(origin: Origin | undefined): Origin | undefined {
  if (!origin || isCorrection(origin.text, puzzleBox.value)) return origin;
  const own: Values = Object.fromEntries(
    Object.entries(changedOptions()).filter(([name, value]) => origin.options[name]?.trim() !== value),
  );
  if (Object.keys(origin.options).length > 0) setOptions(own);
  return { ...origin, options: {} };
}
