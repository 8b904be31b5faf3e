// Pictures of why an answer is believed: coincidences by period, a transposition's grid, and a key's square or table.
import { byId, type Child, fill, h } from "../ui/dom";
import type { Result, Settings } from "./calls";

/** A grid shows the start of the plaintext: at most this many rows, or for a rail fence this many letters. */
const maxRows = 8;
const maxFenceLetters = 40;
/** The index of coincidence of random letters, from which the bars rise. */
const flat = 0.03;

const periodic = ["vigenere", "beaufort", "variant-beaufort", "porta", "periodic"];

const figure = (caption: string, picture: Child) =>
  h(
    "figure",
    {},
    h("figcaption", { class: "note" }, caption),
    h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": caption }, picture),
  );

/** Draws rows of cells, with labels over the columns and before the rows if there are any. */
function table(rows: (string | number)[][], over?: (string | number)[], before?: string[]): HTMLElement {
  return h(
    "table",
    { class: "key-grid" },
    over &&
      h(
        "tr",
        {},
        before && h("td", { class: "blank" }),
        over.map((label) => h("th", { scope: "col" }, label)),
      ),
    rows.map((row, i) =>
      h(
        "tr",
        {},
        before && h("th", { scope: "row" }, before[i]),
        row.map((cell) => h("td", { class: cell === "" ? "blank" : "" }, cell)),
      ),
    ),
  );
}

function coincidences(indexes: number[], period: number | undefined): HTMLElement {
  const tallest = Math.max(...indexes, 2 * flat) - flat;
  const bar = (index: number, i: number) =>
    h(
      "span",
      { class: `bar ${period && (i + 1) % period === 0 ? "is-plain" : "is-cipher"}`, title: index.toFixed(3) },
      h(
        "span",
        { class: "column" },
        (100 * index).toFixed(0),
        h("i", { style: `height: ${(4 * Math.max(index - flat, 0)) / tallest}rem` }),
      ),
      h("b", {}, i + 1),
    );
  return figure(
    "How often two letters a multiple of each period apart are the same, in percent. English has 7, and random letters 4.",
    h("div", { class: "bars" }, indexes.map(bar)),
  );
}

function fence(letters: string[], { period: rails = 2, offset = 0 }: Settings): HTMLElement {
  const cycle = 2 * (rails - 1);
  const railOf = (i: number) => Math.min((i + offset) % cycle, cycle - ((i + offset) % cycle));
  const shown = letters.slice(0, maxFenceLetters);
  const rows = Array.from({ length: rails }, (_, rail) => shown.map((letter, i) => (railOf(i) === rail ? letter : "")));
  return figure("The start of the message on its rails. The cipher reads off each rail in turn.", table(rows));
}

function grid(letters: string[], columns: number[], byRow: boolean): HTMLElement {
  const width = columns.length;
  const rows = Array.from({ length: Math.min(maxRows, Math.ceil(letters.length / width)) }, (_, row) =>
    letters.slice(row * width, (row + 1) * width),
  );
  const how = byRow
    ? "The cipher takes each row's letters in the order above."
    : "The cipher reads off the columns in the order above.";
  return figure(`The start of the message, in rows. ${how}`, table(rows, columns));
}

function pictures({ cipher, settings = {}, coincidence, plaintext, stretches = [], verdict }: Result): Child[] {
  const { period, columns, square, labels, matrix, alphabets } = settings;
  if (verdict === "unreadable") return [coincidence && coincidences(coincidence, undefined)];
  const message = stretches.reduce(
    (text, { kind, plaintext }) => (kind === "clear" ? text.replace(plaintext, "") : text),
    plaintext,
  );
  const letters = message.toLowerCase().match(/[a-z]/g) ?? [];
  const [rowLabels, columnLabels] = (labels ?? (cipher === "nihilist" ? ["12345", "12345"] : [])).map((text) => Array.from(text));
  const split = (rows: string[]) => rows.map((row) => Array.from(row));
  return [
    coincidence && periodic.includes(cipher) && coincidences(coincidence, period),
    cipher === "railfence" && fence(letters, settings),
    columns && cipher !== "adfgvx" && grid(letters, columns, cipher === "permutation"),
    square && figure("The square. I and J share a cell.", table(split(square), columnLabels, rowLabels)),
    matrix && figure("The matrix that enciphers each block, with A as 0.", table(matrix)),
    alphabets &&
      figure("The cipher alphabet at each place of the key.", table(split(alphabets), Array.from("abcdefghijklmnopqrstuvwxyz"))),
  ];
}

export function showEvidence(result: Result | undefined) {
  const [host, all] = [byId("evidence", HTMLElement), result ? pictures(result).filter((picture) => picture) : []];
  fill(host, all);
  host.hidden = all.length === 0;
}
