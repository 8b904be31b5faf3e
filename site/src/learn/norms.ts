// Histograms of θ's norms from the recorded game, with a threshold for the reader to place.
import { scaleLinear } from "d3-scale";
import recorded from "../../../docs/results/game.json";
import { type Child, fill, h, svg } from "../ui/dom";
import { choice, controls, defined, menu, slider } from "./controls";
import { Drawing, withCommonPower, label, legend, panel, percent, points, commandsToRun, scientific, withCommas, xAxis, yAxis } from "./figure";
import * as paper from "./papers";

/** The counts of two messages' ciphertexts in equal bins, which run from low to high. */
interface Histogram {
  low: number;
  high: number;
  first: number[];
  second: number[];
}

/** The messages that the recorded game sets against its prose message: each one's name in the data, and on the page. */
export const otherMessages: [string, string][] = [
  ["prose-1", "other prose"],
  ["technical-0", "technical"],
  ["random-words-0", "random words"],
  ["random-bytes-0", "random bytes"],
];

const measures = [["L2", "Length"], ["L1", "Sum of magnitudes"]] as const;

const sum = (counts: number[]) => counts.reduce((a, b) => a + b, 0);

/** The share of ciphertexts on their own side of a line after this many bins, whichever way round is better. */
function shareSorted({ first, second }: Histogram, bins: number): number {
  const share = (sum(first.slice(0, bins)) + sum(second.slice(bins))) / (sum(first) + sum(second));
  return Math.max(share, 1 - share);
}

/** The place of the line, counted in bins, that sorts the most ciphertexts. */
function bestLine(histogram: Histogram): number {
  const shares = histogram.first.map((_, bins) => shareSorted(histogram, bins));
  return shares.indexOf(Math.max(...shares));
}

/**
 * The share that the best line exceeds only one time in twenty if both histograms are of the same message.
 * It follows from the two-sample Kolmogorov–Smirnov test, whose critical value at that level is 1.358 √(2/n).
 */
const luckyShare = 0.5 + (1.358 * Math.sqrt(2 / recorded.trials)) / 2;

/** The mean of one histogram, with each ciphertext at the middle of its bin. */
const mean = ({ low, high }: Histogram, counts: number[]) => low + ((high - low) * sum(counts.map((n, i) => n * (i + 0.5)))) / counts.length / sum(counts);

/** What the best line shows about a variant. */
function finding(histogram: Histogram, variant: string, measure: string): string {
  const best = shareSorted(histogram, bestLine(histogram));
  const [bestShare, lucky] = [percent(best, 1), percent(luckyShare, 1)];
  if (best <= luckyShare) return `The best line sorts ${bestShare}, and luck alone gives up to ${lucky}. This measure shows no leak here.`;
  const leak = `The best line sorts ${bestShare}, more than the ${lucky} that luck gives: a leak.`;
  if (variant !== "l2" || measure !== "L2") return leak;
  const excess = mean(histogram, histogram.second) / mean(histogram, histogram.first) - 1;
  return `${leak} l2 pulls θ towards one length, but on tiny random bytes end above it, ${percent(excess)} longer than prose, and the piles are narrow enough for that to show.`;
}

/** Draws the two histograms, with Eve's line after so many bins. */
function drawHistograms(histogram: Histogram, title: string, line: number, width: number, height: number): Child {
  const { low, high, first, second } = histogram;
  const [left, bottom, allEqual] = [34, height - 44, low === high];
  const x = scaleLinear(allEqual ? [low - 1, high + 1] : [low, high], [left + 8, width - 14]);
  const y = scaleLinear([0, Math.max(...first, ...second)], [bottom, 28]).nice(4);
  const edge = (i: number) => (allEqual ? x(low) + 16 * i - 8 : x(low + ((high - low) * i) / first.length));
  const outline = (counts: number[]) => [[edge(0), bottom], ...counts.flatMap((n, i) => [[edge(i), y(n)], [edge(i + 1), y(n)]]), [edge(counts.length), bottom]];
  return [
    yAxis({ at: y, ticks: y.ticks(4), format: String, title: "Ciphertexts" }, left, width),
    [first, second].map((counts, i) => svg("polygon", { class: `distribution s${i}`, points: points(outline(counts)) })),
    xAxis({ at: x, ticks: x.ticks(4), ...withCommonPower(high, title) }, left, width, bottom),
    !allEqual && svg("g", { class: "rule" }, svg("line", { x1: edge(line), x2: edge(line), y1: 22, y2: bottom })),
  ];
}

/** Draws the paper's mean, standard deviation and range for each of two messages. */
function drawSpreads(sides: paper.Spread[], width: number, height: number): Child {
  const ends = sides.flatMap((s) => s.range ?? [s.mean - 3 * s.deviation, s.mean + 3 * s.deviation]);
  const x = scaleLinear([Math.min(...ends), Math.max(...ends)], [22, width - 22]);
  return [
    sides.map(({ mean, deviation, range }, i) => {
      const y = 70 + 66 * i;
      return svg(
        "g",
        { class: `series s${i}` },
        range && svg("line", { class: "whisker", x1: x(range[0]), x2: x(range[1]), y1: y, y2: y }),
        svg("rect", { class: "distribution", x: x(mean - deviation), width: x(mean + deviation) - x(mean - deviation), y: y - 14, height: 28 }),
        svg("line", { class: "whisker", x1: x(mean), x2: x(mean), y1: y - 14, y2: y + 14 }),
        label(x(mean), y - 21, scientific(mean, 3)),
      );
    }),
    xAxis({ at: x, ticks: x.ticks(4), ...withCommonPower(Math.max(...ends), "Length") }, 0, width, height - 44),
  ];
}

export function normsDemo(host: HTMLElement) {
  const variant = choice("Variant", ["original", "l2", "dist", "sealed"].map((name) => [name, name] as const), choose);
  const measure = choice("Measure", measures, choose);
  const against = menu("Prose against", otherMessages, choose);
  const line = slider("Eve’s line", { min: 0, max: 1, value: 0, format: () => "" }, draw);
  const [ours, theirs] = [new Drawing(240), new Drawing(240)];
  const [key, paperSide] = [h("div"), h("div")];
  const commentary = h("p", { class: "commentary", role: "status" });
  const verdict = h("p", { class: "finding note", role: "status" });

  const histogram = (): Histogram => defined(recorded.matches.find((m) => m.variant === variant.value && m.second === against.value)).histograms[measure.value];

  function draw() {
    const shown = histogram();
    const title = defined(measures.find(([name]) => name === measure.value))[1];
    const share = percent(shareSorted(shown, line.value), 1);
    ours.draw(`Two histograms of θ’s ${title.toLowerCase()} under ${variant.value}`, (width) => drawHistograms(shown, title, line.value, width, ours.height));
    line.input.setAttribute("aria-valuetext", `${share} sorted`);
    if (shown.low === shown.high) fill(commentary, `All ${withCommas(2 * recorded.trials)} ciphertexts measure exactly the same. There is nowhere to draw a line.`);
    else fill(commentary, "This line sorts ", h("b", {}, share), " of the ciphertexts correctly.");
  }

  /** Shows the chosen pair of histograms, with the line at its best. */
  function choose() {
    const shown = histogram();
    line.input.max = String(shown.first.length);
    line.input.disabled = shown.low === shown.high;
    line.value = bestLine(shown);
    fill(verdict, shown.low < shown.high && finding(shown, variant.value, measure.value));
    fill(key, legend(["prose", defined(otherMessages.find(([name]) => name === against.value))[1]]));

    const sides = paper.norms[variant.value];
    fill(paperSide, sides ? [theirs.element, legend(["news", "random bytes"])] : h("p", { class: "absent note" }, "The paper has no such variant."));
    if (sides) theirs.draw(`The mean length is ${sides.map((s) => scientific(s.mean, 3)).join(" for news, and ")} for random bytes.`, (width) => drawSpreads(sides, width, theirs.height));
    draw();
  }

  against.value = "random-bytes-0";
  fill(
    host,
    controls(variant.element, measure.element, against.element),
    h(
      "div",
      { class: "pair" },
      panel("ours", `${recorded.model}, ${recorded.tokens} bytes, ${recorded.trials} ciphertexts of each message, every one under a new key.`, ours.element, key, line.element, commentary, verdict),
      panel("paper", "GPT-2, 100 tokens, 400 of each. The paper gives only the length, for news and random bytes: the mean, one standard deviation and, where known, the range.", paperSide),
    ),
    commandsToRun(recorded.command),
  );
  choose();
}
