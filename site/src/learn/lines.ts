// A chart of a few series as lines, with its numbers as a table.
import { scaleLinear, scaleLog } from "d3-scale";
import { symbol, symbolCircle, symbolDiamond, symbolSquare, symbolStar, symbolTriangle } from "d3-shape";
import { type Child, h, svg } from "../ui/dom";
import { defined } from "./controls";
import { Drawing, points, table, xAxis, yAxis } from "./figure";

export interface Point {
  x: number;
  y: number;
  /** Half the width of the 95% interval. */
  interval?: number;
  /** Draws the marker hollow, to warn that some trials were left out of this point. */
  hollow?: boolean;
  /** The value as the table under the chart writes it. */
  text: string;
}

export interface Series {
  name: string;
  points: Point[];
}

/** An axis runs from its first tick to its last. */
export interface Scale {
  title: string;
  log?: boolean;
  ticks: number[];
  format: (value: number) => string;
}

type ToPixels = (value: number) => number;

// Shapes tell the series apart for those who cannot by colour.
const shapes = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolStar];

const marker = (series: number, x: number, y: number, hollow = false) =>
  svg("path", { class: hollow ? "marker hollow" : "marker", d: symbol(defined(shapes[series]), 42)() ?? "", transform: `translate(${x},${y})` });

const toPixels = ({ log, ticks }: Scale, from: number, to: number): ToPixels =>
  (log ? scaleLog() : scaleLinear()).domain([defined(ticks[0]), defined(ticks.at(-1))]).range([from, to]).clamp(true);

/** Returns the chart, its legend and its table. Extra draws over the lines, given the maps from values to pixels. */
export function lineChart(name: string, x: Scale, y: Scale, series: Series[], extra?: (x: ToPixels, y: ToPixels) => Child, height = 280): Child {
  const drawing = new Drawing(height);
  drawing.draw(`${name}. The numbers follow as a table.`, (width) => {
    const [left, right, bottom] = [46, width - 4, height - 44];
    const [atX, atY] = [toPixels(x, left + 14, right - 14), toPixels(y, y.log ? bottom - 10 : bottom, 28)];
    return [
      yAxis({ ...y, at: atY }, left, right),
      xAxis({ ...x, at: atX }, left, right, bottom),
      series.map((s, i) =>
        svg(
          "g",
          { class: `series s${i}` },
          svg("polyline", { points: points(s.points.map((p) => [atX(p.x), atY(p.y)])) }),
          s.points.map((p) => [
            p.interval ? svg("line", { class: "interval", x1: atX(p.x), x2: atX(p.x), y1: atY(Math.max(p.y - p.interval, defined(y.ticks[0]))), y2: atY(p.y + p.interval) }) : null,
            svg("g", {}, svg("title", {}, `${s.name}, ${x.format(p.x)}: ${p.text}`), marker(i, atX(p.x), atY(p.y), p.hollow)),
          ]),
        ),
      ),
      extra?.(atX, atY),
    ];
  });
  const xs = [...new Set(series.flatMap((s) => s.points.map((p) => p.x)))].sort((a, b) => a - b);
  const key = (i: number) => svg("svg", { class: `series s${i}`, width: 14, height: 14, "aria-hidden": "true" }, marker(i, 7, 7));
  return [
    drawing.element,
    h("ul", { class: "legend" }, series.map((s, i) => h("li", {}, key(i), s.name))),
    h(
      "details",
      { class: "note" },
      h("summary", {}, "The numbers"),
      table(name, [
        [x.title, ...series.map((s) => s.name)],
        ...xs.map((at) => [x.format(at), ...series.map((s) => s.points.find((p) => p.x === at)?.text ?? "–")]),
      ]),
    ),
  ];
}
