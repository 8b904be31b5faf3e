// Keeping the runner-up that the user picked, when the solver runs again.
import { answersOf } from "./answer";
import { type Key, type Layout, type SolveArgs, type Result, type Solution, solve, unlessRefused } from "./calls";
import { modelFile } from "./options";
import type { Letters } from "./pins";

/** Turns letters into the solver's hints, which name each symbol as the puzzle writes it. */
export const asHints = (layout: Layout | undefined, letters: Letters): string[] =>
  (layout?.symbols ?? []).flatMap(({ name, text }) => (letters.has(name) ? `${text}=${letters.get(name) ?? ""}` : []));

/**
 * Returns the index among the solution's answers of the picked key, as the pins amend it. If the solver did not
 * list it this time, it is solved for and added to the list. The index is undefined if the key no longer fits.
 */
export async function findPick(
  solution: Solution,
  picked: Key,
  pins: Letters,
  query: SolveArgs,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { result, layout } = solution;
  const taken = new Set(query.homophonic ? [] : pins.values());
  const kept = new Map(
    layout.symbols.flatMap(({ name }) => {
      const letter = picked[name];
      return letter === undefined || pins.has(name) || taken.has(letter) ? [] : [[name, letter]];
    }),
  );
  const fits = (key: Key) => [...kept].every(([symbol, letter]) => key[symbol] === letter);
  const index = answersOf(result).findIndex(({ key }) => fits(key));
  if (index >= 0) return index;

  const hints = [...(query.hints ?? []), ...asHints(layout, kept)];
  const again = await unlessRefused(solve({ ...query, hints, top: 1 }, { signal, data: modelFile() }));
  if (again?.result.reading !== result.reading || !fits(again.result.key)) return undefined;
  // Its probability is left out, because that was measured under other hints than the rest of the list.
  return (result.alternatives ??= []).push({ ...split(again.result).best, probability: undefined });
}

/** Parts a result into its best answer, the others, and what it says of them all. */
function split(result: Result) {
  const { plaintext, cipher, layers, key, settings, score, probability, alphabet, keyword, shift, multiplier, rule, ...others } =
    result;
  const { alternatives = [], ...rest } = others;
  const best = { plaintext, cipher, layers, key, settings, score, probability, alphabet, keyword, shift, multiplier, rule };
  return { best, alternatives, rest };
}

/** Returns the result with another of its answers in the lead. The solver does not vouch for that one. */
export function ledBy({ result, layout }: Solution, index: number, pins: Letters): Result {
  const { best, alternatives, rest } = split(result);
  const lead = alternatives[index - 1];
  if (!lead) return result;
  const unsure = layout.symbols
    .map(({ name }) => name)
    .filter((name) => !pins.has(name) && (result.unsure.includes(name) || lead.key[name] !== best.key[name]));
  return {
    ...lead,
    ...rest,
    verdict: result.verdict === "solved" ? "uncertain" : result.verdict,
    unsure: unsure.sort(),
    notes: [{ text: "this answer was picked from the runners-up, and the solver prefers another" }, ...(result.notes ?? [])],
    alternatives: [best, ...alternatives.filter((answer) => answer !== lead)],
  };
}
