// Our recorded curves of error and equivocation, beside the figures in Ravi and Knight's text.
import { scaleLinear } from "d3-scale";
import accuracy from "../../../docs/results/accuracy.json";
import equivocation from "../../../docs/results/equivocation.json";
import { fill, h, svg } from "../ui/dom";
import { choice, controls, defined } from "./controls";
import { panel, percent, points, commandsToRun, table, withCommas } from "./figure";
import { lineChart, type Scale } from "./lines";
import * as paper from "./papers";

const orders = [1, 2, 3];
const searchNames = new Map([...orders.map((n) => [`${n}-gram`, `order ${n}`] as const), ["default", "our solver"]]);

const textComment = "# TEXT is English that the model has not seen. The figures vary a little with it.";

const lengthAxis = (title: string, sample: { length: number }[]): Scale => ({ title, log: true, ticks: sample.map((p) => p.length), format: (n) => n.toFixed(0) });

export function errorsDemo(host: HTMLElement) {
  const search = (name: string) => defined(accuracy.searches.find((s) => s.search === name)).points;
  const series = accuracy.searches.filter((s) => searchNames.has(s.search)).map((s) => ({
    name: defined(searchNames.get(s.search)),
    points: s.points.map((p) => ({ x: p.length, y: 100 * p.error, interval: 100 * p.interval, text: `${(100 * p.error).toFixed(1)}% ± ${(100 * p.interval).toFixed(1)}` })),
  }));
  const errorAxis: Scale = { title: "Letters wrong", ticks: [0, 25, 50, 75, 100], format: (n) => `${n}%` };
  const time = (order: number) => `${Number(defined(search(`${order}-gram`).find((p) => p.length === paper.timedLength)).medianSeconds.toPrecision(1))} s`;
  fill(
    host,
    h(
      "div",
      { class: "pair uneven" },
      panel(
        "ours",
        `${accuracy.trials} English ciphers of each length, counting spaces. Bars are 95% intervals. Our solver knows whole words too.`,
        lineChart("Letters wrong against length", lengthAxis("Letters and spaces in the ciphertext", search("1-gram")), errorAxis, series, undefined, 320),
      ),
      panel(
        "paper",
        "50 ciphers of each of the same lengths.",
        h("p", {}, "Its curves are not redrawn here. It too finds that order 1 does badly, and improves only slowly with length."),
        table("Time to find and prove the best key", [
          [`Time at length ${paper.timedLength}`, "The paper’s", "Ours"],
          ...orders.map((order, i) => [`order ${order}`, `${defined(paper.secondsToSolve[i])} s`, time(order)]),
        ]),
        h("p", { class: "note" }, "Theirs is the mean for a general solver on a computer of 2008. Ours is the median for a search made for the job."),
      ),
    ),
    commandsToRun(textComment, "lmcipher experiment accuracy TEXT"),
  );
}

export function equivocationDemo(host: HTMLElement) {
  const about = choice("Doubt about", [["key", "The key"], ["message", "The message"]], draw);
  const chart = h("div", { class: "panel" });
  const { sample } = equivocation;
  const models = orders.map((order) => defined(equivocation.models.find((m) => m.order === order)));

  function draw() {
    const [measured, predicted] = about.value === "message" ? (["message", "predictedMessage"] as const) : (["key", "predictedKey"] as const);
    const series = models.map((m) => ({
      name: `order ${m.order}`,
      points: m.points.map((p) => ({ x: p.letters, y: p[measured], text: `${p[measured].toFixed(1)} (predicted ${p[predicted].toFixed(1)})` })),
    }));
    const most = Math.max(...models.flatMap((m) => m.points.flatMap((p) => [p[measured], p[predicted]])));
    const bits: Scale = { title: "Bits", ticks: scaleLinear([0, most], [0, 1]).nice(5).ticks(5), format: String };
    // Each prediction reaches zero at its unicity distance, which lies between two of the measured lengths.
    const predictions = (x: (n: number) => number, y: (n: number) => number) =>
      models.map((m, i) => {
        const curve = [...m.points.filter((p) => p.letters < m.unicity).map((p) => [x(p.letters), y(p[predicted])]), [x(m.unicity), y(0)]];
        return svg("polyline", { class: `predicted s${i}`, points: points(curve) });
      });
    const letters = lengthAxis("Letters in the ciphertext, without spaces", defined(models[0]).points);
    fill(chart, lineChart(`Equivocation of the ${about.value} against length`, letters, bits, series, predictions, 320));
  }

  const compare = (name: string, theirs: number[], ours: string[]) =>
    table(name, [[name, "The paper’s", "Ours"], ...orders.map((order, i) => [`order ${order}`, theirs[i], ours[i]])]);
  fill(
    host,
    controls(about.element),
    h(
      "div",
      { class: "pair uneven" },
      panel("ours", `${equivocation.trials} English ciphers of each length. Dotted lines are Shannon’s prediction, and reach zero at the unicity distance.`, chart),
      panel(
        "paper",
        "The figures in its text. Its models learnt from other English than ours.",
        compare("Bits for each letter", paper.bitsPerLetter, models.map((m) => m.entropy.toFixed(2))),
        compare("Unicity distance, in letters", paper.unicity, models.map((m) => m.unicity.toFixed(0))),
        h("p", { class: "note" }, `Like the paper, we estimate the doubt from ${withCommas(sample)} readings around the best one. They can show no more than ${Math.log2(sample).toFixed(1)} bits about the message, so where the true doubt is larger our curves run low. Doubt about the key includes the letters that the ciphertext never uses.`),
      ),
    ),
    h("p", { class: "commentary" }, `The formula is too hopeful, as the paper also found. At the unicity distance of order 3, the best reading still has ${percent(defined(models.at(-1)).atUnicity.error)} of its letters wrong.`),
    commandsToRun(textComment, "lmcipher experiment equivocation TEXT"),
  );
  draw();
}
