// Parts of figures: drawings that fit their width, axes, number formats, legends, tables and panels.
import { type Child, fill, h, svg } from "../ui/dom";

/** An SVG whose units are CSS pixels. It is repainted when its width changes, so that its text is one size on any screen. */
export class Drawing {
  readonly element = h("div", { class: "drawing" });
  readonly svg = svg("svg", { role: "img" });
  private paint: ((width: number) => Child) | undefined;
  private width = 0;

  constructor(readonly height: number) {
    this.svg.setAttribute("height", String(height));
    this.element.append(this.svg);
    new ResizeObserver(() => {
      if (this.element.clientWidth !== this.width) this.repaint();
    }).observe(this.element);
  }

  draw(description: string, paint: (width: number) => Child) {
    this.svg.setAttribute("aria-label", description);
    this.paint = paint;
    this.repaint();
  }

  private repaint() {
    this.width = this.element.clientWidth;
    if (this.paint && this.width > 0) fill(this.svg, this.paint(this.width));
  }
}

/** Writes the points attribute of a polygon or polyline. */
export const points = (list: readonly (readonly number[])[]) => list.map((p) => p.map((n) => n.toFixed(1)).join(",")).join(" ");

export const label = (x: number, y: number, text: string, anchor = "middle", kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);

export interface Axis {
  /** Maps a value to its coordinate in pixels. */
  at: (value: number) => number;
  ticks: number[];
  format: (value: number) => string;
  title: string;
}

/** A horizontal axis at height y. It takes 42 pixels below that. */
export function xAxis({ at, ticks, format, title }: Axis, left: number, right: number, y: number): Child {
  return [
    svg("line", { class: "axis", x1: left, x2: right, y1: y, y2: y }),
    ticks.map((t) => [svg("line", { class: "axis", x1: at(t), x2: at(t), y1: y, y2: y + 4 }), label(at(t), y + 18, format(t))]),
    label((left + right) / 2, y + 37, title),
  ];
}

/** Grid lines, with their values on the left and the title above. */
export function yAxis({ at, ticks, format, title }: Axis, left: number, right: number): Child {
  return [
    ticks.map((t) => [svg("line", { class: "grid", x1: left, x2: right, y1: at(t), y2: at(t) }), label(left - 6, at(t) + 4, format(t), "end")]),
    label(0, 12, title, "start"),
  ];
}

/** Returns the format and title of an axis whose values are about as large as example. Below 0.01, their power of ten moves into the title. */
export function withCommonPower(example: number, title: string): Pick<Axis, "format" | "title"> {
  const power = Math.floor(Math.log10(Math.abs(example) || 1));
  if (power >= -2) return { title, format: (v) => withMinusSign(String(Number(v.toPrecision(6)))) };
  return { title: `${title} (× ${tenTo(power)})`, format: (v) => withMinusSign(String(Number((v / 10 ** power).toPrecision(6)))) };
}

export const withMinusSign = (text: string) => text.replace("-", "−");

const tenTo = (power: number) => "10" + String(power).replace(/./g, (c) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".charAt("-0123456789".indexOf(c)));

export function scientific(value: number, digits = 2): string {
  const [mantissa = "", power] = value.toExponential(digits).split("e");
  return `${withMinusSign(mantissa)} × ${tenTo(Number(power))}`;
}

export const withCommas = (n: number) => n.toLocaleString("en");

/** A chance, which is never rounded to 0% or 100% unless it is that. */
export function percent(chance: number, digits = 0): string {
  const least = 10 ** -digits;
  if (chance > 0 && chance * 100 < least) return `under ${least.toFixed(digits)}%`;
  if (chance < 1 && chance * 100 > 100 - least) return `over ${(100 - least).toFixed(digits)}%`;
  return `${(chance * 100).toFixed(digits)}%`;
}

/** Names the series in order. Each has the colour of the class s0, s1 and so on. */
export const legend = (names: string[]) => h("ul", { class: "legend" }, names.map((name, i) => h("li", { class: `s${i}` }, h("i"), name)));

/** Draws each entry as a bar above or below a line. An entry whose magnitude is scale has the full height. */
export function thetaBars(theta: number[], scale = Math.max(...theta.map(Math.abs))) {
  const bars = theta.map((value, i) => {
    const height = Math.max(Math.min(Math.abs(value) / (scale || 1), 1) * 14, 0.4);
    return svg("rect", { x: i + 0.15, width: 0.7, y: value > 0 ? 15 - height : 15, height });
  });
  return svg("svg", { class: "bars", viewBox: `0 0 ${theta.length} 30`, preserveAspectRatio: "none", "aria-hidden": "true" }, bars);
}

/** A region that scrolls sideways if it must, by keyboard too. */
export const scroller = (name: string, content: Child) => h("div", { class: "scroller", role: "region", "aria-label": name, tabindex: 0 }, content);

/** A table whose first row and first column are headings. */
export function table(name: string, [head = [], ...rows]: Child[][]) {
  return scroller(
    name,
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, head.map((cell) => h("th", { scope: "col" }, cell)))),
      h("tbody", {}, rows.map(([first, ...rest]) => h("tr", {}, h("th", { scope: "row" }, first), rest.map((cell) => h("td", {}, cell))))),
    ),
  );
}

/** One side of a comparison, headed by whose results it shows and how they were made. */
export function panel(whose: "ours" | "paper", method: Child, ...content: Child[]) {
  return h("div", { class: `panel ${whose}` }, h("header", {}, h("h3", {}, whose === "ours" ? "Ours" : "The paper’s"), h("p", { class: "note" }, method)), content);
}

/** The commands that reproduce a recorded figure, folded away. */
export const commandsToRun = (...commands: string[]) => h("details", { class: "note" }, h("summary", {}, "Run it yourself"), commands.map((command) => h("pre", {}, command)));
