// The grid that the user clicks and types in. It is one stop for Tab, and the arrow keys move within it.
import { byId, fill, h } from "../ui/dom";
import type { Cell } from "./calls";
import { symbolOverLetter, drawWords } from "./grid";

/** How a symbol's cells are drawn. */
export interface CellStyle {
  letter: string | undefined;
  mark?: "pinned" | "given" | "unsure" | "wrong";
}

export interface BoardEvents {
  select(symbol: string | undefined): void;
  /** A letter was typed on a symbol, or the symbol's letter was erased. */
  type(symbol: string, letter: string | undefined): void;
  /** Returns the letters that a typed character stands for in the puzzle's language. */
  spell(character: string): string[];
  /** Enter or the space bar was pressed on a symbol. */
  confirm(symbol: string): void;
}

export class Board {
  private readonly host = byId("board", HTMLElement);
  private cells: Cell[] = [];
  /** One for each cell that is a symbol. `before` is the text shown between it and the previous one. */
  private buttons: { button: HTMLButtonElement; symbol: string; text: string; before: string }[] = [];
  /** The index of the button that has the cursor. */
  private at = 0;
  /** The index of the button that was last typed in, until the user moves the cursor. */
  private typedAt: number | undefined;

  constructor(private readonly events: BoardEvents) {
    this.host.addEventListener("keydown", (event) => this.press(event));
  }

  show(cells: Cell[], styleOf: (symbol: string) => CellStyle, selected: string | undefined) {
    if (cells !== this.cells) this.build(cells);
    for (const { button, symbol, text } of this.buttons) {
      const { letter, mark } = styleOf(symbol);
      if (button.lastChild) button.lastChild.textContent = letter ?? "";
      button.className = `cell ${mark ?? ""} ${symbol === selected ? "selected" : ""}`;
      button.ariaLabel = `${text}: ${letter ?? "blank"}${mark ? `, ${mark}` : ""}`;
    }
  }

  /** Moves the cursor to the next cell with this symbol, starting with the current one. */
  seek(symbol: string) {
    const matches = this.buttons.map((button) => button.symbol === symbol);
    const ahead = matches.indexOf(true, this.at);
    this.move(ahead >= 0 ? ahead : matches.indexOf(true));
  }

  /** Types a letter at the cursor, and moves on one cell, filled or not, so that a text can be typed straight through. */
  type(letter: string) {
    const index = this.at;
    const symbol = this.buttons[index]?.symbol;
    if (symbol === undefined) return;
    this.move(index + 1);
    this.typedAt = index;
    this.events.type(symbol, letter);
  }

  focus() {
    this.buttons[this.at]?.button.focus({ preventScroll: true });
  }

  private build(cells: Cell[]) {
    const focused = this.host.contains(document.activeElement);
    [this.cells, this.buttons] = [cells, []];
    const gaps = [""];
    for (const { symbol, plain } of cells) gaps.push(symbol === undefined ? `${gaps.pop() ?? ""}${plain}` : "");
    const draw = (symbol: string, text: string) => {
      const index = this.buttons.length;
      const button = h(
        "button",
        { type: "button", tabindex: -1, "data-symbol": symbol, onclick: () => this.move(index) },
        symbolOverLetter(text, ""),
      );
      this.buttons.push({ button, symbol, text, before: gaps[index] ?? "" });
      return button;
    };
    fill(this.host, drawWords(cells, draw));
    if (this.at >= this.buttons.length) this.at = 0;
    this.buttons[this.at]?.button.setAttribute("tabindex", "0");
    if (focused) this.focus();
  }

  private move(index: number) {
    const [from, to] = [this.buttons[this.at], this.buttons[index]];
    this.typedAt = undefined;
    if (!from || !to) return;
    [from.button.tabIndex, to.button.tabIndex, this.at] = [-1, 0, index];
    to.button.focus({ preventScroll: true });
    this.events.select(to.symbol);
    // Its scroll margin keeps it clear of the picker, which has only now appeared.
    to.button.scrollIntoView({ block: "nearest" });
  }

  /** Returns the index of the nearest cell in the row below (1) or above (-1), or the current one if there is none. */
  private neighbour(direction: 1 | -1): number {
    const boxes = this.buttons.map(({ button }) => button.getBoundingClientRect());
    const { x, y } = boxes[this.at] ?? { x: 0, y: 0 };
    // Vertical distance counts 1,000 times as much, so the row is chosen before the column.
    const distances = boxes.map((box) =>
      (box.y - y) * direction > box.height / 2 ? 1000 * Math.abs(box.y - y) + Math.abs(box.x - x) : Infinity,
    );
    const least = Math.min(...distances);
    return least < Infinity ? distances.indexOf(least) : this.at;
  }

  /** Erases the letter just typed, or else the one at the cursor, or else the one before it. */
  private backspace() {
    const blank = !this.buttons[this.at]?.button.lastChild?.textContent;
    this.move(this.typedAt ?? (blank ? this.at - 1 : this.at));
    const symbol = this.buttons[this.at]?.symbol;
    if (symbol !== undefined) this.events.type(symbol, undefined);
  }

  /** Takes a printable character. In a run of typing, spaces and whatever the board already shows are passed over. */
  private typeCharacter(character: string, symbol: string, before: string) {
    const inRun = this.typedAt !== undefined;
    if (character === " " && !inRun) this.events.confirm(symbol);
    const shownAlready = inRun && /[^a-z]/.test(character) && before.toLowerCase().includes(character);
    if (/\p{L}/u.test(character) && !shownAlready) for (const letter of this.events.spell(character)) this.type(letter);
  }

  private press(event: KeyboardEvent) {
    const current = this.buttons[this.at];
    if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
    const { symbol, before } = current;
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: () => this.move(this.at - 1),
      ArrowRight: () => this.move(this.at + 1),
      ArrowUp: () => this.move(this.neighbour(-1)),
      ArrowDown: () => this.move(this.neighbour(1)),
      Home: () => this.move(0),
      End: () => this.move(this.buttons.length - 1),
      Backspace: () => this.backspace(),
      Delete: () => this.events.type(symbol, undefined),
      Enter: () => this.events.confirm(symbol),
    };
    const action = /^.$/u.test(event.key)
      ? () => this.typeCharacter(event.key.toLowerCase(), symbol, before)
      : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
