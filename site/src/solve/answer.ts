// The text of the solver's answer, and the list of runners-up.
import { byId, type Child, fill, h } from "../ui/dom";
import type { Answer, Result } from "./calls";

const longestShown = 20_000;
const longestAlternative = 300;

export const answersOf = (result: Result): Answer[] => [result, ...(result.alternatives ?? [])];

/** Returns an answer's text, in which the stretches that the solver could not read are marked. */
export function markUnread(text: string, { stretches = [] }: Result): Child {
  const pieces: Child[] = [];
  let from = 0;
  for (const { kind, plaintext } of stretches) {
    const start = text.indexOf(plaintext, from);
    if (start < 0) continue;
    pieces.push(text.slice(from, start), kind === "unread" ? h("mark", { class: "unread-text" }, plaintext) : plaintext);
    from = start + plaintext.length;
  }
  return [pieces, text.slice(from)];
}

/** Marks the letters in which an answer differs from the best. Word breaks may differ too, and are passed over. */
function differences(text: string, best: string): Child {
  const letters = best.match(/\p{L}/gu) ?? [];
  let next = 0;
  const pieces = Array.from(text, (c) => ({ c, differs: /\p{L}/u.test(c) && c !== letters[next++] }));
  const start = pieces.length > longestAlternative ? Math.max(pieces.findIndex((piece) => piece.differs) - 40, 0) : 0;
  const shown = pieces.slice(start, start + longestAlternative);
  return [
    start > 0 && "…",
    shown.map(({ c, differs }) => (differs ? h("mark", {}, c) : c)),
    start + shown.length < pieces.length && "…",
  ];
}

export const percent = (p = 0) => (p < 0.005 ? "<1%" : p > 0.995 ? ">99%" : `${Math.round(100 * p)}%`);

let listed: Result | undefined;

export function showAnswer(result: Result | undefined, shown: number, show: (index: number) => void) {
  byId("answer", HTMLElement).hidden = !result;
  if (!result) return;
  const answers = answersOf(result);
  const text = answers[shown]?.plaintext ?? "";
  fill(byId("plaintext", HTMLElement), markUnread(text.slice(0, longestShown), result), text.length > longestShown && "… (copy it for the rest)");
  if (result === listed) return;
  listed = result;
  const row = (answer: Answer, i: number) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "alternative", checked: i === shown, onchange: () => show(i) }),
      h(
        "span",
        { class: "mono" },
        differences(answer.plaintext.slice(0, longestShown), result.plaintext.slice(0, 2 * longestShown)),
      ),
      h(
        "span",
        { class: "note odds" },
        h("span", {}, answer.probability !== undefined && percent(answer.probability)),
        h("small", {}, `score ${answer.score.toFixed(1)}`),
      ),
    );
  fill(
    byId("alternatives", HTMLElement),
    answers.length > 1 &&
      h("fieldset", { class: "alternatives" }, h("legend", { class: "eyebrow" }, "The likeliest answers"), answers.map(row)),
  );
}
