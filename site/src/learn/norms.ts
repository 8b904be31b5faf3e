// Histograms of θ's norms from the recorded game, with a threshold for the reader to place.
import { scaleLinear } from "d3-scale";
import recorded from "../../../docs/results/game.json";
import { type Child, fill, h, svg } from "../ui/dom";
import { choice, controls, menu, must, slider } from "./controls";
import { Drawing, inUnits, label, legend, panel, percent, points, rerun, scientific, whole, xAxis, yAxis } from "./figure";
import * as paper from "./papers";

interface Histogram {
  low: number;
  high: number;
  first: number[];
  second: number[];
}

/** The recorded game's other messages. */
export const others: [string, string][] = [
  ["prose-1", "other prose"],
  ["technical-0", "technical"],
  ["random-words-0", "random words"],
  ["random-bytes-0", "random bytes"],
];

const measures = [["L2", "Length"], ["L1", "Sum of magnitudes"]] as const;

const sum = (counts: number[]) => counts.reduce((a, b) => a + b, 0);

/** The share of ciphertexts on their own side of a line after this many bins, whichever way round is better. */
function sorted({ first, second }: Histogram, bins: number): number {
  const share = (sum(first.slice(0, bins)) + sum(second.slice(bins))) / (sum(first) + sum(second));
  return Math.max(share, 1 - share);
}

/** The place of the line, counted in bins, that sorts the most ciphertexts. */
function bestLine(histogram: Histogram): number {
  const shares = histogram.first.map((_, bins) => sorted(histogram, bins));
  return shares.indexOf(Math.max(...shares));
}

/**
 * The share that the best line exceeds only one time in twenty if both piles are of the same message.
 * It follows from the two-sample Kolmogorov–Smirnov test, whose critical value at that level is 1.358 √(2/n).
 */
const luckyShare = 0.5 + (1.358 * Math.sqrt(2 / recorded.trials)) / 2;

/** The mean of a pile, with each ciphertext at the middle of its bin. */
const mean = ({ low, high }: Histogram, counts: number[]) => low + ((high - low) * sum(counts.map((n, i) => n * (i + 0.5)))) / counts.length / sum(counts);

/** What the best line shows about a variant. */
function finding(histogram: Histogram, variant: string, measure: string): string {
  const best = sorted(histogram, bestLine(histogram));
  const [shown, lucky] = [percent(best, 1), percent(luckyShare, 1)];
  if (best <= luckyShare) return `The best line sorts ${shown}, and luck alone gives up to ${lucky}. This measure shows no leak here.`;
  const leak = `The best line sorts ${shown}, more than the ${lucky} that luck gives: a leak.`;
  if (variant !== "l2" || measure !== "L2") return leak;
  const excess = mean(histogram, histogram.second) / mean(histogram, histogram.first) - 1;
  return `${leak} l2 pulls θ towards one length, but on tiny random bytes end above it, ${percent(excess)} longer than prose, and the piles are narrow enough for that to show.`;
}

function piles(histogram: Histogram, title: string, line: number, width: number, height: number): Child {
  const { low, high, first, second } = histogram;
  const [left, bottom, alike] = [34, height - 44, low === high];
  const x = scaleLinear(alike ? [low - 1, high + 1] : [low, high], [left + 8, width - 14]);
  const y = scaleLinear([0, Math.max(...first, ...second)], [bottom, 28]).nice(4);
  const edge = (i: number) => (alike ? x(low) + 16 * i - 8 : x(low + ((high - low) * i) / first.length));
  const outline = (counts: number[]) => [[edge(0), bottom], ...counts.flatMap((n, i) => [[edge(i), y(n)], [edge(i + 1), y(n)]]), [edge(counts.length), bottom]];
  return [
    yAxis({ at: y, ticks: y.ticks(4), format: String, title: "Ciphertexts" }, left, width),
    [first, second].map((counts, i) => svg("polygon", { class: `pile s${i}`, points: points(outline(counts)) })),
    xAxis({ at: x, ticks: x.ticks(4), ...inUnits(high, title) }, left, width, bottom),
    !alike && svg("g", { class: "rule" }, svg("line", { x1: edge(line), x2: edge(line), y1: 22, y2: bottom })),
  ];
}

function spreads(sides: paper.Spread[], width: number, height: number): Child {
  const ends = sides.flatMap((s) => s.range ?? [s.mean - 3 * s.deviation, s.mean + 3 * s.deviation]);
  const x = scaleLinear([Math.min(...ends), Math.max(...ends)], [22, width - 22]);
  return [
    sides.map(({ mean, deviation, range }, i) => {
      const y = 70 + 66 * i;
      return svg(
        "g",
        { class: `series s${i}` },
        range && svg("line", { class: "whisker", x1: x(range[0]), x2: x(range[1]), y1: y, y2: y }),
        svg("rect", { class: "pile", x: x(mean - deviation), width: x(mean + deviation) - x(mean - deviation), y: y - 14, height: 28 }),
        svg("line", { class: "whisker", x1: x(mean), x2: x(mean), y1: y - 14, y2: y + 14 }),
        label(x(mean), y - 21, scientific(mean, 3)),
      );
    }),
    xAxis({ at: x, ticks: x.ticks(4), ...inUnits(Math.max(...ends), "Length") }, 0, width, height - 44),
  ];
}

export function normsDemo(host: HTMLElement) {
  const variant = choice("Variant", ["original", "l2", "dist", "sealed"].map((name) => [name, name] as const), choose);
  const measure = choice("Measure", measures, choose);
  const against = menu("Prose against", others, choose);
  const line = slider("Eve’s line", { min: 0, max: 1, value: 0, format: () => "" }, draw);
  const [ours, theirs] = [new Drawing(240), new Drawing(240)];
  const [key, paperSide] = [h("div"), h("div")];
  const said = h("p", { class: "said", role: "status" });
  const verdict = h("p", { class: "finding note", role: "status" });

  const histogram = (): Histogram => must(recorded.matches.find((m) => m.variant === variant.value && m.second === against.value)).histograms[measure.value];

  function draw() {
    const now = histogram();
    const title = must(measures.find(([name]) => name === measure.value))[1];
    const share = percent(sorted(now, line.value), 1);
    ours.draw(`Two histograms of θ’s ${title.toLowerCase()} under ${variant.value}`, (width) => piles(now, title, line.value, width, ours.height));
    line.input.setAttribute("aria-valuetext", `${share} sorted`);
    if (now.low === now.high) fill(said, `All ${whole(2 * recorded.trials)} ciphertexts measure exactly the same. There is nowhere to draw a line.`);
    else fill(said, "This line sorts ", h("b", {}, share), " of the ciphertexts correctly.");
  }

  /** Shows a pair of piles, with the line at its best. */
  function choose() {
    const now = histogram();
    line.input.max = String(now.first.length);
    line.input.disabled = now.low === now.high;
    line.value = bestLine(now);
    fill(verdict, now.low < now.high && finding(now, variant.value, measure.value));
    fill(key, legend(["prose", must(others.find(([name]) => name === against.value))[1]]));

    const sides = paper.norms[variant.value];
    fill(paperSide, sides ? [theirs.element, legend(["news", "random bytes"])] : h("p", { class: "absent note" }, "The paper has no such variant."));
    if (sides) theirs.draw(`The mean length is ${sides.map((s) => scientific(s.mean, 3)).join(" for news, and ")} for random bytes.`, (width) => spreads(sides, width, theirs.height));
    draw();
  }

  against.value = "random-bytes-0";
  fill(
    host,
    controls(variant.element, measure.element, against.element),
    h(
      "div",
      { class: "pair" },
      panel("ours", `${recorded.model}, ${recorded.tokens} bytes, ${recorded.trials} ciphertexts of each message, every one under a new key.`, ours.element, key, line.element, said, verdict),
      panel("paper", "GPT-2, 100 tokens, 400 of each. The paper gives only the length, for news and random bytes: the mean, one standard deviation and, where known, the range.", paperSide),
    ),
    rerun(recorded.command),
  );
  choose();
}
