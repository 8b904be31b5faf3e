// The English letter model: what it writes, and how it scores a text.
import { languages } from "lmcipher/bridge";
import { CoreError } from "../core/core";
import { type Child, fill, h } from "../ui/dom";
import { sentence, size } from "../ui/format";
import { english, samples, type Score, score } from "./calls";
import { button, choice, controls, defined, textField } from "./controls";
import { panel, scientific, table, withCommas } from "./figure";
import * as paper from "./papers";
import { QuickStatus } from "./quick";

const orders = [1, 2, 3, 4, 5, 6, 7];
/** A letter of this many bits fills its bar. */
const fullBarBits = 14;
/** Two costs in bits count as equal if they differ by less than this, the last digit that is shown. */
const [tiedTotal, tiedPerLetter] = [0.1, 0.01];
/** At most this many of a text's unknown characters are named. */
const maxNamed = 8;

/** The functions that start the demonstrations that need the English model. */
const awaitingModel: (() => void)[] = [];

/** The model is a large download, so it waits to be asked for. Either demonstration's button starts both. */
function offerToLoadModel(host: HTMLElement, start: () => void) {
  const load = button(
    `Load the English model (${size(languages.en?.packedBytes ?? 0)})`,
    () => {
      for (const begin of awaitingModel.splice(0)) begin();
      host.querySelector<HTMLElement>("button, input")?.focus();
    },
    "primary",
  );
  awaitingModel.push(start);
  fill(host, h("div", { class: "load-prompt" }, load));
}

export function samplesDemo(host: HTMLElement) {
  const list = h("dl", { class: "samples" });
  const status = new QuickStatus(host, "Loading the English model…");

  function draw() {
    status.run(() => samples(null, { core: english }), (texts) => {
      fill(list, texts.map((text, i) => [h("dt", {}, `Order ${i + 1}`), h("dd", { class: "mono" }, text)]));
    });
  }

  offerToLoadModel(host, () => {
    fill(host, controls(button("Write some more", draw)), status.element, list);
    draw();
  });
}

const totalBits = (result: Score, order: number) => defined(result.bits[order - 1]);
const bitsPerLetter = (result: Score, order: number) => totalBits(result, order) / result.letters.length;

function unknownNote({ unknown, letters }: Score): Child {
  const characters = Array.from(unknown);
  const named = characters.slice(0, maxNamed).join(" ") + (characters.length > maxNamed ? " …" : "");
  return unknown && h("p", { class: "notice unknown" }, `Scored as “${letters.trim()}”. The model knows only a to z and the space, and not these: `, h("code", {}, named));
}

function surpriseBars(result: Score, order: number): Child {
  const letter = (c: string, i: number) => {
    const bits = defined(result.each[order - 1]?.[i]);
    return h("span", {}, h("i", { style: `height: ${Math.min(bits / fullBarBits, 1) * 100}%` }), h("b", {}, c === " " ? "·" : c), h("small", {}, bits.toFixed(bits < 9.95 ? 1 : 0)));
  };
  return [
    unknownNote(result),
    h("div", { class: "surprise mono", "aria-hidden": "true" }, Array.from(result.letters, letter)),
    h("p", {}, h("b", {}, `${totalBits(result, order).toFixed(1)} bits`), `, or ${bitsPerLetter(result, order).toFixed(2)} for each letter or space, with a final space added`),
  ];
}

/** Every letter adds to a total, so totals are compared only between texts of one length. */
function comparison(first: Score, second: Score, order: number): string {
  const better = (gap: number) => (gap > 0 ? "first" : "second");
  if (first.letters.length !== second.letters.length) {
    const gap = bitsPerLetter(second, order) - bitsPerLetter(first, order);
    const verdict = Math.abs(gap) < tiedPerLetter ? "they look equally like English" : `the ${better(gap)} text looks more like English`;
    return `The texts differ in length, so compare the bits for each letter, not the totals. At order ${order} ${verdict}.`;
  }
  const gap = totalBits(second, order) - totalBits(first, order);
  if (Math.abs(gap) < tiedTotal) return `At order ${order} the two are equally likely.`;
  const times = 2 ** Math.abs(gap);
  const factor = times < 10 ? times.toFixed(1) : times < 1e9 ? withCommas(Number(times.toPrecision(2))) : "over a billion";
  return `At order ${order} the ${better(gap)} text is ${factor} times as likely as the other.`;
}

/** Scores a text. If the core refuses it, that is the result, so that one bad text does not spoil the other. */
async function scoreOrRefusal(text: string): Promise<Score | CoreError> {
  try {
    return await score({ text }, { core: english });
  } catch (error) {
    if (error instanceof CoreError) return error;
    throw error;
  }
}

/** The paper's example: the chances of two texts at orders 1 to 3. */
const exampleTable = (name: string, chances: number[][]) =>
  table(name, [["Order", ...Object.keys(paper.exampleChances)], ...[0, 1, 2].map((i) => [i + 1, ...chances.map((row) => scientific(defined(row[i])))])]);

export function scoreDemo(host: HTMLElement) {
  let results: (Score | CoreError)[] = [];
  const names = ["First text", "Second text"];
  const exampleTexts = Object.keys(paper.exampleChances);
  const fields = exampleTexts.map((text, i) => textField(defined(names[i]), text, update));
  const order = choice("Order", orders.map((n) => [n, String(n)] as const), draw);
  const sides = fields.map(() => h("div", { class: "scored" }));
  const commentary = h("p", { class: "commentary", role: "status" });
  const ours = h("div");
  const status = new QuickStatus(host, "Loading the English model…");

  function draw() {
    fields.forEach(({ input }, i) => {
      const result = results[i];
      const refused = result instanceof CoreError;
      input.ariaInvalid = String(refused);
      fill(defined(sides[i]), refused ? h("p", { class: "notice error", role: "status" }, `${defined(names[i])}: `, sentence(result)) : result && surpriseBars(result, order.value));
    });
    const [first, second] = results.map((result) => (result instanceof CoreError ? undefined : result));
    fill(commentary, first && second && comparison(first, second, order.value));
  }

  function update() {
    // The paper's example is scored first and alone, so that a model that cannot be fetched is asked for only once.
    const scoreAll = async () => {
      const example: Score[] = [];
      for (const text of exampleTexts) example.push(await score({ text }, { core: english }));
      return { example, typed: await Promise.all(fields.map(({ input }) => scoreOrRefusal(input.value))) };
    };
    const show = (typed: typeof results) => {
      results = typed;
      draw();
    };
    status.run(
      scoreAll,
      ({ example, typed }) => {
        fill(ours, exampleTable("Our chances", example.map((result) => result.bits.map((bits) => 2 ** -bits))));
        show(typed);
      },
      () => show([]),
    );
  }

  offerToLoadModel(host, () => {
    order.value = 3;
    fill(
      host,
      status.element,
      h("div", { class: "pair" }, fields.map((field, i) => h("div", { class: `stack s${i}` }, field.element, sides[i]))),
      controls(order.element),
      commentary,
      h(
        "div",
        { class: "pair aside" },
        panel("ours", "The chances of the paper’s two examples under our model, which also predicts the word break at the end.", ours),
        panel("paper", "The same under Ravi and Knight’s model, which was trained on 50 million words of other text.", exampleTable("The paper’s chances", Object.values(paper.exampleChances))),
      ),
    );
    update();
  });
}
