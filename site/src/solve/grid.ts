// A puzzle as words of cells, each a symbol above its letter.
import { type Child, h } from "../ui/dom";
import type { Cell } from "./calls";

/** A symbol of several characters, as in Morse, needs a margin to stand apart from its neighbours. */
export const widthClass = (symbol: string) => (symbol.length > 2 ? "long" : "");

export const symbolOverLetter = (symbol: string, letter: Child) => [
  h("span", { class: `symbol ${widthClass(symbol)}` }, symbol),
  " ", // so that the two are not read as one word
  h("span", { class: "letter" }, letter),
];

/** Returns what to print for a symbol: its name, which is in capitals, unless the puzzle writes it with a leading zero. */
export const symbolLabel = (name: string, text: string) => (name.length === text.length ? name : text);

/** Removes what a solver's cells give away beyond their symbols' letters: restored word breaks, and deciphered stretches. */
export const unsolved = (cells: Cell[]): Cell[] =>
  cells
    .filter(({ text }) => text !== "")
    .map((cell) => (isOutsideKey(cell) ? { text: cell.text, plain: cell.text, mark: "unread" } : cell));

/** Reports whether a cell is cipher that the answer's key does not cover. */
const isOutsideKey = ({ symbol, mark = "" }: Cell) => symbol === undefined && ["own-key", "unsure", "unread"].includes(mark);

/** Returns an element for each word. `draw` makes the cells that are symbols; all other text is shown as it is. */
export function drawWords(cells: Cell[], draw: (symbol: string, text: string) => Node): HTMLElement[] {
  const all: HTMLElement[] = [];
  let word: HTMLElement | undefined;
  const add = (node: Node) => {
    if (!word) all.push((word = h("span", { class: "word" })));
    word.append(node);
  };
  for (const cell of cells) {
    const { symbol, text, plain, mark = "" } = cell;
    if (symbol !== undefined) add(draw(symbol, symbolLabel(symbol, text)));
    else {
      for (const piece of plain.match(/\s+|\S+/g) ?? []) {
        const above = isOutsideKey(cell) && piece === plain && plain !== text ? text : "";
        if (/\S/.test(piece)) add(h("span", { class: `cell literal ${mark}` }, symbolOverLetter(above, piece)));
        else word = undefined;
        if (/\n\s*\n/.test(piece)) all.push(h("span", { class: "paragraph" }));
      }
    }
  }
  return all;
}
