// What the page says about a result of the solver's: its tags and its notes.
import { languages } from "lmcipher/bridge";
import { type Child, h } from "../ui/dom";
import { count, languageName, seconds, sentence } from "../ui/format";
import type { Result, Solution } from "./calls";
import { cipherTitle } from "./ciphers";
import { isRepair } from "./garbled";

/** What to do on this page about a note, by the option that the note names. */
const remedies: Record<string, string | undefined> = {
  cipher: "If you know the kind of cipher, choose it under Options.",
  crib: "Look through the other answers, or give a word of the answer under Options.",
  hint: "Look through the other answers, or pin a letter that you know.",
  homophonic: "Try “A letter may have several symbols”, under Options.",
  lines: "Try “Each line is a puzzle”, under Options.",
  "save-key": "They are marked below, and “Correct the key” lets you change them.",
  timeout: "The time limit is under Options.",
};

const tag = (text: string | false | undefined, kind = "") => text && h("span", { class: `tag ${kind}` }, text);
const advice = (...text: Child[]) => h("p", { class: "advice" }, text);

export function verdictTag({ verdict }: Result) {
  if (verdict === "solved") return tag("Solved", "good");
  return tag(verdict === "uncertain" ? "Uncertain" : "Not solved", "warn");
}

/** Names the languages whose models could not be fetched. */
export function untriedWarning(codes: string[] = []): string {
  if (codes.length === 0) return "";
  const names = new Intl.ListFormat("en-GB").format(codes.map(languageName));
  return `${names} could not be downloaded, and so ${codes.length === 1 ? "was" : "were"} not tried. Check the connection, and try again.`;
}

export const untriedNotice = (codes: string[] = []) =>
  codes.length > 0 && h("p", { class: "notice advice" }, untriedWarning(codes));

/** What the page knows of the answer on show, beyond what the solver said of it. */
export interface Extras {
  /** The user picked it from the runners-up. */
  picked: boolean;
  /** The symbols that it has wrong, if the true answer is known. */
  wrong: string[] | undefined;
}

function compareWithTruth({ verdict }: Result, wrong: string[]): Child {
  if (wrong.length > 0)
    return advice(`The true answer is known, and this differs from it on ${count(wrong.length, "symbol")}, struck out below.`);
  return verdict !== "solved" && advice("This is the true answer, though the solver alone could not be sure of it.");
}

export function summary({ seconds: time, untried }: Solution, result: Result, { picked, wrong }: Extras): Child {
  const isTrue = wrong?.length === 0;
  return [
    h(
      "div",
      { class: "row tags" },
      result.order !== undefined &&
        (result.optimal ? tag("Proved best", "good") : tag(`Within ${(result.gap ?? 0).toFixed(1)} bits of the best`, "warn")),
      wrong && !isTrue ? tag("Not the true answer", "warn") : verdictTag(result),
      tag(picked && "Your pick"),
      tag(result.language in languages ? languageName(result.language) : result.language),
      tag(result.rule ?? (result.cipher !== "substitution" && cipherTitle(result.cipher))),
      tag(result.unsure.length > 0 && count(result.unsure.length, isRepair(result) ? "unsure symbol" : "unsure letter")),
      h("span", {}, `${seconds(time)}; read as ${result.reading}`),
    ),
    untriedNotice(untried),
    wrong && compareWithTruth(result, wrong),
    !isTrue && result.notes?.map(({ text, option = "" }) => advice(sentence(text), " ", remedies[option])),
    result.verdict === "unreadable" && advice("What follows is only the least bad attempt."),
  ];
}
