// What guessing scores in 200 rounds.
import { scaleLinear } from "d3-scale";
import { fill, h, svg } from "../ui/dom";
import { guessing, type Luck } from "./calls";
import { button, controls, must, slider } from "./controls";
import { Drawing, label, percent, xAxis } from "./figure";
import { QuickStatus } from "./quick";

const [rounds, players] = [200, 40];
const [least, most] = [72, 128];

export function coinDemo(host: HTMLElement) {
  let luck: Luck | undefined;
  const right = slider(`Right out of ${rounds}`, { min: least, max: most, value: 108 }, draw);
  const chart = new Drawing(230);
  const said = h("p", { class: "said", role: "status" });
  const tossed = h("p", { class: "tossed", role: "status" });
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
    fill(said, `A coin’s chance of ${right.value} or more is `, h("b", {}, percent(must(atLeast[right.value]), 1)), right.value >= winning ? ". That is rare enough to count as a win." : ". That is too common to count as a win.");
    const winners = scores.filter((score) => score >= winning).length;
    fill(tossed, scores.length > 0 && `${winners} of the ${scores.length} coins “won”, and the best scored ${Math.max(...scores)}. None of them knew anything.`);
  }

  function toss(count: number) {
    status.run(() => guessing({ rounds, players: count }), (result) => {
      luck = result;
      draw();
    });
  }

  fill(host, controls(right.element, button(`Let ${players} coins play`, () => toss(players))), status.element, chart.element, said, tossed);
  toss(0);
}
