// The bar charts of a puzzle's symbols and a language's letters.
import { languages } from "lmcipher/bridge";
import { byId, fill, h, onClick } from "../ui/dom";
import { languageName } from "../ui/format";
import { Task } from "../ui/task";
import { type Layout, letterShares } from "./calls";
import { symbolLabel, widthClass } from "./grid";
import { modelFile } from "./options";

const task = new Task(byId("compare-task", HTMLElement));
const button = onClick("compare", () => chartLanguage(offered));

/** More bars than this would be too thin to read. The commonest symbols come first. */
const maxBars = 100;

/** The language that the Compare button offers, and the one whose chart was last drawn. */
let offered = "en";
let charted = "";

const nameOf = (code: string) => (code in languages ? languageName(code) : "your language");
const bar = (value: string | number, fraction: number) =>
  h("span", { class: "column" }, value, h("i", { style: `height: ${fraction * 4}rem` }));

/** Charts a language's letters, which downloads its model if need be. */
export function chartLanguage(code: string) {
  if (code === charted && code in languages) return;
  void task.run("Counting letters", async (signal) => {
    const shares = Object.entries(await letterShares(code, { signal, data: modelFile() })).sort((a, b) => b[1] - a[1]);
    const tallest = shares[0]?.[1] ?? 1;
    const draw = ([letter, share]: [string, number]) =>
      h("span", { class: "bar is-plain" }, bar(Math.round(100 * share), share / tallest), h("b", {}, letter));
    fill(byId("letter-bars", HTMLElement), shares.map(draw));
    fill(byId("language-caption", HTMLElement), `Letters in ${nameOf(code)}, in percent`);
    charted = code;
    offerLanguage(code);
  });
}

function offerLanguage(code: string) {
  offered = code;
  button.textContent = `Compare with ${nameOf(code)}`;
  button.hidden = code === charted;
  byId("language-chart", HTMLElement).hidden = code !== charted;
}

interface View {
  layout: Layout | undefined;
  language: string;
  selected: string | undefined;
  letterOf: (symbol: string) => string | undefined;
  select: (symbol: string) => void;
}

export function showFrequencies({ layout, language, selected, letterOf, select }: View) {
  byId("frequencies", HTMLElement).hidden = !layout;
  offerLanguage(language);
  const symbols = layout?.symbols.slice(0, maxBars) ?? [];
  const tallest = symbols[0]?.count ?? 1;
  const draw = ({ name, text, count }: Layout["symbols"][number], i: number) => {
    const [times, symbol, letter] = [count < 1000 ? count : `${Math.round(count / 1000)}k`, symbolLabel(name, text), letterOf(name)];
    return h(
      "button",
      {
        type: "button",
        class: `bar is-cipher ${name === selected ? "selected" : ""}`,
        tabindex: i === 0 ? 0 : -1,
        // It has the words on the button in their order, so that voice control finds it by them.
        "aria-label": `${times} ${symbol}: ${letter ?? "blank"}`,
        onclick: () => select(name),
      },
      bar(times, count / tallest),
      " ",
      h("b", { class: widthClass(text) }, symbol),
      " ",
      h("span", { class: "is-plain" }, letter ?? "·"),
    );
  };
  fill(byId("symbol-bars", HTMLElement), symbols.map(draw));
}
