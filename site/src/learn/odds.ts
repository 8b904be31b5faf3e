// How one ciphertext shifts Eve's odds between four messages.
import { arc, pie } from "d3-shape";
import { fill, h, svg } from "../ui/dom";
import { type Candidate, reveal } from "./calls";
import { button, choice, controls, randomBelow, slider } from "./controls";
import { percent } from "./figure";
import { QuickStatus } from "./quick";

const before: Candidate[] = [
  { word: "chain", chance: 0.4 },
  { word: "pearl", chance: 0.3 },
  { word: "skull", chance: 0.2 },
  { word: "ingot", chance: 0.1 },
];

/** Every chance that these words can have is a whole number of half percents, so with one decimal the shares add up to 100%. */
const share = (chance: number) => percent(chance, 1).replace(".0%", "%");

function pieChart(title: string, candidates: Candidate[]) {
  const slices = pie<Candidate>().value((c) => c.chance).sort(null)(candidates);
  const shape = (slice: (typeof slices)[number]) => arc()({ ...slice, innerRadius: 0, outerRadius: 48 }) ?? "";
  return [
    h("p", { class: "eyebrow" }, title),
    svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, slices.map((slice, i) => slice.value > 0 && svg("path", { class: `s${i}`, d: shape(slice) }))),
    h(
      "ul",
      { class: "legend" },
      candidates.map((c, i) => h("li", { class: c.chance > 0 ? `s${i}` : `s${i} ruled-out` }, h("i"), h("span", {}, c.word), " ", h("b", {}, share(c.chance)))),
    ),
  ];
}

function verdict(after: Candidate[]): string {
  const left = after.filter((c) => c.chance > 0);
  if (left.length === before.length) return "Any of the four could give this ciphertext, with equal ease. Eve has learnt nothing.";
  if (left.length === 1) return `Only “${left[0]?.word ?? ""}” can give this ciphertext. Eve is certain, and she never needed the key.`;
  const out = after.filter((c) => c.chance === 0).map((c) => `“${c.word}”`);
  return `No key turns ${out.join(" or ")} into this ciphertext. Eve cannot read it, but she has learnt something.`;
}

export function oddsDemo(host: HTMLElement) {
  const cipher = choice("Cipher", [["caesar", "Caesar"], ["substitution", "Shuffled"], ["pad", "One-time pad"]], update);
  const sent = choice("Alice sends", before.map((c, i) => [i, c.word] as const), update);
  const shift = slider("Key", { min: 0, max: 25, value: 3 }, update);
  let key = randomBelow(2 ** 32);
  const newKey = button("Draw a new key", () => {
    key = randomBelow(2 ** 32);
    update();
  });
  const status = new QuickStatus(host);
  const ciphertext = h("output", { class: "big mono is-cipher", "aria-label": "Ciphertext" }, "·····");
  const after = h("div", { class: "pie after" });
  const commentary = h("p", { class: "commentary", role: "status" });

  function update() {
    const isCaesar = cipher.value === "caesar";
    shift.element.hidden = !isCaesar;
    newKey.hidden = isCaesar;
    status.run(() => reveal({ cipher: cipher.value, before, sent: sent.value, key: isCaesar ? shift.value : key }), (odds) => {
      fill(ciphertext, odds.ciphertext);
      fill(after, pieChart("After", odds.after));
      fill(commentary, verdict(odds.after));
    });
  }

  fill(
    host,
    controls(cipher.element, sent.element, shift.element, newKey),
    status.element,
    h("div", { class: "pies" }, h("div", { class: "pie" }, pieChart("Before", before)), h("div", { class: "seen" }, h("p", { class: "eyebrow" }, "Eve sees"), ciphertext), after),
    commentary,
  );
  update();
}
