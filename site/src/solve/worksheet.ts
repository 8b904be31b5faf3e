// A printable page of puzzles, and one of their answers.
import { byId, fill, h, onClick } from "../ui/dom";
import type { Answer, Layout } from "./calls";
import { cipherTitle } from "./ciphers";
import { symbolOverLetter, unsolved, drawWords } from "./grid";

export interface WorksheetPuzzle {
  layout: Layout;
  /** It is missing if nobody knows it. */
  answer?: Omit<Answer, "score" | "cipher"> & { cipher?: string };
  /** Set for a puzzle that is not a substitution. It is printed as it is, with room to write between its lines. */
  ciphertext?: string;
  /** The symbols whose letters in the answer may be wrong. They are marked, and never given away. */
  unsure?: string[];
  /** Printed with the answer, if that is not the setter's own. */
  caveat?: string;
}

const dialog = byId("worksheet", HTMLDialogElement);
const givenBox = byId("worksheet-given", HTMLInputElement);
let puzzles: WorksheetPuzzle[] = [];

const alphabetical = ({ symbols }: Layout) => symbols.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

function question({ layout, answer, unsure = [], ciphertext }: WorksheetPuzzle, i: number) {
  if (ciphertext !== undefined) {
    const kinds = [answer?.cipher ?? "none", ...(answer?.layers ?? [])].filter((name) => name !== "none").map(cipherTitle);
    return h(
      "section",
      {},
      h("h3", {}, `Puzzle ${i + 1}: ${kinds.join(", then ")}`),
      h("p", { class: "mono ciphertext" }, ciphertext),
    );
  }
  const sure = layout.symbols.map(({ name }) => name).filter((name) => !unsure.includes(name));
  const given = sure.slice(0, Math.max(givenBox.valueAsNumber || 0, 0));
  const letter = (symbol: string) => given.includes(symbol) && answer?.key[symbol];
  return h(
    "section",
    {},
    h("h3", {}, `Puzzle ${i + 1}`),
    h(
      "div",
      { class: "board" },
      drawWords(unsolved(layout.cells), (symbol, text) => h("span", { class: "cell" }, symbolOverLetter(text, letter(symbol)))),
    ),
    h(
      "div",
      { class: "tally" },
      alphabetical(layout).map(({ name, count }) =>
        h("span", {}, h("b", {}, name), h("span", {}, `×${count}`), h("span", {}, letter(name))),
      ),
    ),
  );
}

function solution({ layout, answer, unsure = [], caveat }: WorksheetPuzzle, i: number) {
  const pair = (symbol: string) => `${symbol}=${answer?.key[symbol] ?? ""}${unsure.includes(symbol) ? "?" : ""}`;
  return h(
    "section",
    {},
    h("h3", {}, `Puzzle ${i + 1}`),
    caveat && h("p", {}, h("strong", {}, caveat)),
    answer && [
      h("p", {}, answer.plaintext),
      h(
        "p",
        { class: "note mono" },
        alphabetical(layout).map(({ name }, i) => [i > 0 && " ", h("span", {}, pair(name))]),
      ),
      h("p", { class: "note" }, answer.rule),
      answer.settings?.square && h("p", { class: "note mono" }, answer.settings.square.join(" ")),
    ],
  );
}

function draw() {
  fill(
    byId("worksheet-pages", HTMLElement),
    h(
      "article",
      { class: "questions" },
      h("header", { class: "row spread" }, h("h2", {}, "Cryptograms"), h("span", { class: "name" }, "Name")),
      puzzles.some(({ ciphertext }) => ciphertext === undefined) &&
        h(
          "p",
          { class: "note" },
          "Each symbol stands for one letter throughout its puzzle. The boxes count the symbols, and have room for your key.",
        ),
      puzzles.map(question),
    ),
    puzzles.some(({ answer }) => answer) && h("article", { class: "answers" }, h("h2", {}, "Answers"), puzzles.map(solution)),
  );
}

/** Opens the worksheet. The warnings are shown above it, and are not printed. */
export function showWorksheet(all: WorksheetPuzzle[], warnings: string[] = []) {
  const tooLong = all.findIndex(({ layout }) => layout.cut);
  if (tooLong >= 0) throw new Error(`puzzle ${tooLong + 1} is too long: one on a worksheet may have 2,500 characters at most`);
  puzzles = all;
  givenBox.disabled = all.every(({ ciphertext }) => ciphertext !== undefined);
  fill(
    byId("worksheet-warnings", HTMLElement),
    warnings.map((text) => h("p", { class: "notice" }, text)),
  );
  draw();
  dialog.showModal();
}

givenBox.addEventListener("input", draw);
onClick("worksheet-print", () => print());
onClick("worksheet-close", () => dialog.close());
