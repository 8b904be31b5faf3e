// The letters to choose from for a symbol. It stands in for a keyboard on a phone.
import { byId, fill, h } from "../ui/dom";

export interface Choice {
  symbol: string;
  letters: string;
  /** The letter that it shows now, and whether the user put it there. */
  current: string | undefined;
  pinned: boolean;
  /** The letters that are in use. They are dimmed, but can still be chosen. */
  taken: ReadonlySet<string | undefined>;
  pick: (letter: string | undefined) => void;
  close: () => void;
}

export function showPicker(choice: Choice | undefined) {
  const host = byId("picker", HTMLElement);
  host.hidden = !choice;
  if (!choice) return;
  const { symbol, letters, current, pinned, taken, pick, close } = choice;
  const button = (kind: string, label: string, onclick: () => void) =>
    h("button", { type: "button", class: `button small ${kind}`, onclick }, label);
  const key = (letter: string) => {
    // Tab stops only at letters that a keyboard may lack.
    const tabindex = /[a-z]/.test(letter) ? -1 : 0;
    return h(
      "button",
      {
        type: "button",
        tabindex,
        class: taken.has(letter) && "taken",
        "aria-pressed": String(letter === current),
        onclick: () => pick(letter),
      },
      letter,
    );
  };
  fill(
    host,
    h("span", { class: "picker-title" }, h("b", { class: "mono is-cipher" }, symbol), " stands for"),
    h("div", { class: "keys" }, Array.from(letters, key)),
    h(
      "div",
      { class: "row" },
      pinned
        ? button("", "Erase", () => pick(undefined))
        : current !== undefined && button("primary", `Pin ${current}`, () => pick(current)),
      button("", "Close", close),
    ),
  );
}
