// The distribution of the score of a player who guesses for 200 rounds.
import { scaleLinear } from "d3-scale";
import { fill, h, svg } from "../ui/dom";
import { guessing, type Luck } from "./calls";
import { button, controls, defined, slider } from "./controls";
import { Drawing, label, percent, xAxis } from "./figure";
import { QuickStatus } from "./quick";

/** The recorded game makes 200 guesses in a test, and 40 tests of a variant. */
const [rounds, players] = [200, 40];
/** The scores that are drawn: four standard deviations either side of 100. */
const [least, most] = [72, 128];

export function coinDemo(host: HTMLElement) {
  let luck: Luck | undefined;
  const right = slider(`Right out of ${rounds}`, { min: least, max: most, value: 108 }, draw);
  const chart = new Drawing(230);
  const commentary = h("p", { class: "commentary", role: "status" });
  const coinsResult = h("p", { class: "coins-result", role: "status" });
  const status = new QuickStatus(host);

  function draw() {
    if (!luck) return;
    const { exactly, atLeast, winning, scores } = luck;
    chart.draw(`The chance of each score from ${least} to ${most}: a bell around ${rounds / 2}.`, (width) => {
      const bottom = chart.height - 44;
      const at = scaleLinear([least - 0.5, most + 0.5], [0, width]);
      const height = scaleLinear([0, Math.max(...exactly)], [0, bottom - 12]);
      const bar = at(1) - at(0);
      const radius = Math.min(bar / 2, 5);
      return [
        exactly.map((chance, k) => k >= least && k <= most && svg("rect", { class: k >= right.value ? "tail" : "bulk", x: at(k - 0.42), width: bar * 0.84, y: bottom - height(chance), height: height(chance) })),
        xAxis({ at, ticks: at.ticks(6), format: String, title: "A coin’s score" }, 0, width, bottom),
        svg("g", { class: "rule" }, svg("line", { x1: at(winning - 0.5), x2: at(winning - 0.5), y1: 10, y2: bottom }), label(at(winning - 0.5) + 6, 22, "a win", "start")),
        scores.map((score, i) => {
          const below = scores.slice(0, i).filter((other) => other === score).length;
          return svg("circle", { class: "player", cx: at(score), cy: bottom - (radius + 1) * (2 * below + 1), r: radius });
        }),
      ];
    });
    fill(commentary, `A coin’s chance of ${right.value} or more is `, h("b", {}, percent(defined(atLeast[right.value]), 1)), right.value >= winning ? ". That is rare enough to count as a win." : ". That is too common to count as a win.");
    const winners = scores.filter((score) => score >= winning).length;
    fill(coinsResult, scores.length > 0 && `${winners} of the ${scores.length} coins “won”, and the best scored ${Math.max(...scores)}. None of them knew anything.`);
  }

  /** Fetches the distribution, and has so many coins play. */
  function toss(count: number) {
    status.run(() => guessing({ rounds, players: count }), (result) => {
      luck = result;
      draw();
    });
  }

  fill(host, controls(right.element, button(`Let ${players} coins play`, () => toss(players))), status.element, chart.element, commentary, coinsResult);
  toss(0);
}
