// What Eve has collected in the game: pairs of texts for Caesar, and dots along one measure for the variants.
import { scaleLinear } from "d3-scale";
import { fill, h, svg } from "../ui/dom";
import type { Intercept } from "./calls";
import { defined } from "./controls";
import { Drawing, withCommonPower, label, xAxis } from "./figure";

export interface Note {
  /** 0 for message A, and 1 for B. */
  side: number;
  message: string;
  intercept: Intercept;
}

/** The six features of shared/selm/game. */
export const features: [string, string][] = [
  ["L2", "Length of θ"],
  ["L1", "Sum of magnitudes"],
  ["max", "Largest entry"],
  ["min", "Smallest entry"],
  ["mean", "Mean entry"],
  ["sd", "Spread of entries"],
];

/** The number of Caesar's latest answers that are listed. */
const shownPairs = 6;
/** The heights, in pixels from the top, of the rows of dots for A and B. */
const rows = [42, 86];

export class Notebook {
  readonly element = h("div", { class: "notebook" });
  private readonly plot = new Drawing(154);

  /** Plots the notes and the challenge along a feature. With no feature, it lists the notes as text. */
  show(notes: Note[], feature: string | undefined, challenge: Intercept | undefined) {
    if (notes.length === 0) {
      fill(this.element, h("p", { class: "note" }, "Nothing yet. Ask for a ciphertext, and it is noted here."));
    } else if (feature === undefined) {
      const line = (note: Note) => h("li", {}, h("span", { class: "is-plain" }, note.message), " → ", h("span", { class: "is-cipher" }, note.intercept.text));
      fill(this.element, h("ul", { class: "mono" }, notes.slice(-shownPairs).map(line)));
    } else {
      fill(this.element, this.plot.element);
      this.dots(notes, feature, challenge);
    }
  }

  private dots(notes: Note[], feature: string, challenge: Intercept | undefined) {
    const value = (seen: Intercept) => defined(seen.features?.[feature]);
    const bySide = rows.map((_, side) => notes.filter((note) => note.side === side).map((note) => value(note.intercept)));
    const all = [...bySide.flat(), ...(challenge ? [value(challenge)] : [])];
    const [low, high] = [Math.min(...all), Math.max(...all)];
    const margin = (high - low) * 0.12 || Math.abs(high) * 0.01 || 1;
    const { title, format } = withCommonPower(Math.max(high, -low), defined(features.find(([key]) => key === feature))[1]);
    const list = (values: number[]) => values.map(format).join(", ") || "none";
    const description = `${title}. A: ${list(defined(bySide[0]))}. B: ${list(defined(bySide[1]))}.${challenge ? ` The challenge: ${format(value(challenge))}.` : ""}`;
    this.plot.draw(description, (width) => {
      const at = scaleLinear([low - margin, high + margin], [30, width - 14]);
      return [
        xAxis({ at, ticks: at.ticks(3), title, format }, 22, width, 110),
        rows.map((y, side) =>
          svg(
            "g",
            { class: `series s${side}` },
            svg("line", { class: "grid", x1: 22, x2: width, y1: y, y2: y }),
            label(0, y + 4, side ? "B" : "A", "start", "strong"),
            defined(bySide[side]).map((v, i) => svg("circle", { class: "dot", cx: at(v), cy: y + ((i + 1) % 3) * 7 - 7, r: 5 })),
          ),
        ),
        challenge && svg("g", { class: "rule" }, svg("line", { x1: at(value(challenge)), x2: at(value(challenge)), y1: 18, y2: 110 }), label(at(value(challenge)), 12, "this one")),
      ];
    });
  }
}
