/** The letter given to each symbol. */
export type Letters = ReadonlyMap<string, string>;

/** The undo history in a form that can be stored: every state of the letters, and the index of the current one. */
export interface SavedPins {
  states: [string, string][][];
  at: number;
}

/** How many changes can be undone. This keeps the tab's history entry small. */
const maxUndos = 200;

/** The letters that the user has given to symbols, with their undo history. */
export class Pins {
  private states: Letters[] = [new Map()];
  private at = 0;

  constructor(private readonly changed: () => void) {}

  get letters(): Letters {
    return this.states[this.at] ?? new Map();
  }
  get canUndo() {
    return this.at > 0;
  }
  get canRedo() {
    return this.at + 1 < this.states.length;
  }

  /** Gives a symbol a letter, or none. Unless letters may be shared, any other symbol loses it. */
  set(symbol: string, letter: string | undefined, shared: boolean) {
    if (this.letters.get(symbol) === letter) return;
    const next = new Map([...this.letters].filter(([s, l]) => s !== symbol && (shared || l !== letter)));
    this.push(letter === undefined ? next : next.set(symbol, letter));
    this.changed();
  }

  clear() {
    this.clearSilently();
    this.changed();
  }

  /** Clears the letters for a new puzzle. Undo brings them back, in case it was the same puzzle retyped. */
  clearSilently() {
    if (this.letters.size > 0) this.push(new Map());
  }

  save(): SavedPins {
    return { states: this.states.map((letters) => [...letters]), at: this.at };
  }

  restore({ states, at }: SavedPins) {
    this.states = states.map((entries) => new Map(entries));
    this.at = at;
  }

  undo() {
    if (this.canUndo) this.move(-1);
  }

  redo() {
    if (this.canRedo) this.move(1);
  }

  private move(by: number) {
    this.at += by;
    this.changed();
  }

  private push(letters: Letters) {
    this.states = [...this.states.slice(0, this.at + 1).slice(-maxUndos), letters];
    this.at = this.states.length - 1;
  }
}
