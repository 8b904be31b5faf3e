// The text of the solver's answer, and the list of runners-up.
import { byId, type Child, fill, h } from "../ui/dom";
import type { Answer, Result, Solution } from "./calls";
import { isRepair, markRepair } from "./garbled";

/** How many characters of an answer are shown. More would make each redraw slow. */
const maxShownLength = 20_000;
/** How many characters of an answer fit in its row of the list. */
const maxAlternativeLength = 300;
/** How many characters before its first difference a shortened answer starts. */
const leadIn = 40;

/** Returns all of a result's answers, best first. */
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
  const start = pieces.length > maxAlternativeLength ? Math.max(pieces.findIndex((piece) => piece.differs) - leadIn, 0) : 0;
  const shown = pieces.slice(start, start + maxAlternativeLength);
  return [
    start > 0 && "…",
    shown.map(({ c, differs }) => (differs ? h("mark", {}, c) : c)),
    start + shown.length < pieces.length && "…",
  ];
}

export const percent = (p = 0) => (p < 0.005 ? "<1%" : p > 0.995 ? ">99%" : `${Math.round(100 * p)}%`);

/** The result whose answers are listed. The list is rebuilt only for a new one, so that it keeps the focus. */
let listed: Result | undefined;

/** Shows the answer with the index `shown`, and lists them all. `pick` is called when the user chooses another. */
export function showAnswer(solution: Solution | undefined, shown: number, pick: (index: number) => void) {
  byId("answer", HTMLElement).hidden = !solution;
  if (!solution) return;
  const { result, layout } = solution;
  const answers = answersOf(result);
  const text = answers[shown]?.plaintext ?? "";
  const marked = isRepair(result)
    ? markRepair(layout, maxShownLength)
    : { shown: markUnread(text.slice(0, maxShownLength), result), shownLength: maxShownLength };
  const box = byId("plaintext", HTMLElement);
  box.classList.toggle("repaired", isRepair(result));
  fill(box, marked.shown, text.length > marked.shownLength && "… (copy it for the rest)");
  if (result === listed) return;
  listed = result;
  const row = (answer: Answer, i: number) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "alternative", checked: i === shown, onchange: () => pick(i) }),
      h(
        "span",
        { class: "mono" },
        differences(answer.plaintext.slice(0, maxShownLength), result.plaintext.slice(0, 2 * maxShownLength)),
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
