// The exact search's best score and its bound, against time.
import { scaleLinear } from "d3-scale";
import { area, curveStepAfter, line } from "d3-shape";
import { byId, fill, svg } from "../ui/dom";

/** The state of an exact search after some seconds. The score and the bound are log₂ of a probability. */
export interface BoundsSample {
  seconds: number;
  score: number;
  bound: number;
}

/** The chart's height and margins, in pixels. */
const [height, top, bottom, left, right] = [230, 34, 28, 52, 16];
const host = byId("bounds", HTMLElement);
/** Kept so that the chart can be drawn again when the window is resized. */
let drawn: BoundsSample[] = [];

const bits = (value: number, digits = 1) => value.toFixed(digits).replace("-", "−");

export function drawBounds(samples: BoundsSample[]) {
  drawn = samples;
  const [first, last, width] = [samples[0], samples.at(-1), host.clientWidth];
  if (!first || !last || width === 0) {
    fill(host);
    return;
  }
  const x = scaleLinear([0, Math.max(last.seconds, 0.001)], [left, width - right]);
  // The bound is reported as zero until the search has one. Those samples are left out, or they would flatten the rest.
  const series = { score: samples, bound: samples.filter(({ bound }) => bound < 0) };
  const highest = series.bound[0]?.bound ?? 0;
  const y = scaleLinear([first.score - 1, Math.min(highest + (highest - first.score) / 4 + 1, 0)], [height - bottom, top]).clamp(
    true,
  );
  const steps = (name: "score" | "bound") =>
    line<BoundsSample>(
      (r) => x(r.seconds),
      (r) => y(r[name]),
    ).curve(curveStepAfter)(series[name]) ?? "";
  const gap =
    area<BoundsSample>(
      (r) => x(r.seconds),
      (r) => y(r.score),
      (r) => y(r.bound),
    ).curve(curveStepAfter)(samples) ?? "";
  const time = (t: number) => (last.seconds < 2 ? `${Number((t * 1000).toFixed(1))} ms` : `${t} s`);
  const legend = { score: `best key ${bits(last.score)}`, bound: `bound ${bits(last.bound)} bits` };
  fill(
    host,
    svg(
      "svg",
      { width, height, role: "img", "aria-label": `${legend.score}, ${legend.bound}` },
      y
        .ticks(4)
        .map((t) => [
          svg("line", { class: "rule", x1: left, x2: width - right, y1: y(t), y2: y(t) }),
          svg("text", { x: left - 8, y: y(t) + 4, "text-anchor": "end" }, bits(t, Number.isInteger(t) ? 0 : 1)),
        ]),
      x
        .ticks(width / 120)
        .map((t) => svg("text", { x: Math.min(x(t), width - 24), y: height - 8, "text-anchor": "middle" }, time(t))),
      svg("path", { class: "gap", d: gap }),
      (["bound", "score"] as const).map((name) =>
        svg(
          "g",
          { class: name },
          svg("path", { d: steps(name) }),
          [series[name][0] ?? last, last].map((r) => svg("circle", { cx: x(r.seconds), cy: y(r[name]), r: 4 })),
          svg("text", { x: name === "score" ? left : left + 125, y: 16 }, legend[name]),
        ),
      ),
    ),
  );
}

addEventListener("resize", () => drawBounds(drawn));
