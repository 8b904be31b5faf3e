// The classifiers' accuracy in the recorded game, beside the paper's two tables.
import recorded from "../../../docs/results/game.json";
import { fill, h } from "../ui/dom";
import { choice, controls, defined } from "./controls";
import { panel, commandsToRun, scroller, table } from "./figure";
import { otherMessages } from "./norms";
import * as paper from "./papers";

interface Row {
  variant: string;
  against: string;
  /** The percentage of right guesses in each attack, as it is shown. */
  percentages: string[];
  /** For each attack: "", "win", or "corrected" for a win that survives Holm's correction. */
  verdicts: string[];
}

const classifiers = [
  ["KNN", "nearest neighbours"],
  ["LDA", "linear discriminant"],
  ["SVM", "support vector machine"],
  ["Trees", "gradient-boosted trees"],
  ["Net", "neural network"],
] as const;
const variants = ["original", "l2", "dist", "sealed", "caesar"];
const marks: Record<string, string | undefined> = { win: "†", corrected: "‡" };

// A win takes 113 right of 200, which is 56.5%, so ours need their half percents. The paper gives whole ones.
const ours: Row[] = recorded.matches.map((m) => ({
  ...m,
  against: defined(otherMessages.find(([name]) => name === m.second))[1],
  percentages: m.right.map((right) => ((100 * right) / m.total).toFixed(1)),
}));
const theirs: Row[] = paper.game.map((row) => ({
  ...row,
  percentages: row.accuracy.map((a) => (100 * a).toFixed(0)),
  verdicts: row.accuracy.map((a) => (a >= paper.winningAccuracy ? "win" : "")),
}));

const title = (variant: string) => (variant === "caesar" ? "Caesar, as a control" : variant);

/** Explains a table's marks and columns. It stands above the table, so that on a phone it is read first. */
const key = (marksMean: string) => h("p", { class: "note key" }, marksMean, " The classifiers: ", classifiers.map(([short, long]) => `${short}, ${long}`).join("; "), ".");

/** A row has ten attacks. The table shows the five that start at the index from. */
function heatTable(name: string, rows: Row[], from: number) {
  const cell = (row: Row, i: number) => {
    const [percentage, mark] = [defined(row.percentages[i]), marks[row.verdicts[i] ?? ""]];
    // The tint runs from 8% for a coin's score to 46% for a total break, on which the text is still legible.
    const heat = Math.round(8 + 0.76 * (Number(percentage) - 50));
    return h("td", { class: mark && "win", style: mark && `--heat: ${heat}%` }, percentage.replace("100.0", "100"), h("sup", {}, mark));
  };
  const groups = variants.map((variant) => {
    const own = rows.filter((row) => row.variant === variant);
    return (
      own.length > 0 &&
      h(
        "tbody",
        {},
        h("tr", {}, h("th", { scope: "rowgroup", colspan: 1 + classifiers.length }, title(variant))),
        own.map((row) => h("tr", {}, h("th", { scope: "row" }, row.against), classifiers.map((_, i) => cell(row, from + i)))),
      )
    );
  });
  const head = h("tr", {}, h("th", { scope: "col" }, "Against"), classifiers.map(([short]) => h("th", { scope: "col" }, short)));
  return scroller(name, h("table", { class: "heat" }, h("thead", {}, head), groups));
}

/** The number of a variant's attacks whose verdict counts, or a dash if the rows lack that variant. */
function countWins(rows: Row[], variant: string, counts: (verdict: string) => boolean) {
  const verdicts = rows.filter((row) => row.variant === variant).flatMap((row) => row.verdicts);
  return verdicts.length > 0 ? verdicts.filter(counts).length : "–";
}

export function tablesDemo(host: HTMLElement) {
  const input = choice("The classifiers see", [[0, "Six summary numbers"], [classifiers.length, "All of θ"]], draw);
  const pair = h("div", { class: "pair" });

  function draw() {
    fill(
      pair,
      panel(
        "ours",
        `${recorded.model}, ${recorded.tokens} bytes of prose against each other message, ${recorded.trials} ciphertexts of each.`,
        key("† is a win: 113 or more right of 200, which is 56.5%. ‡ is a win that still stands after Holm’s correction."),
        heatTable("Our accuracies", ours, input.value),
      ),
      panel(
        "paper",
        "GPT-2, 100 tokens of news against each other message, 500 ciphertexts of each.",
        key("† is a win: 57% or more, since the paper rounds to whole percents. It does not apply Holm’s correction."),
        heatTable("The paper’s accuracies", theirs, input.value),
        h(
          "div",
          { class: "wins" },
          h("h3", {}, "Six numbers and all of θ, summed up"),
          table("Wins in both tables", [
            ["Wins in 40 tests", "The paper’s", "Ours", "Ours, ‡"],
            ...variants.map((v) => [h("code", {}, v), countWins(theirs, v, Boolean), countWins(ours, v, Boolean), countWins(ours, v, (verdict) => verdict === "corrected")]),
          ]),
        ),
      ),
    );
  }

  fill(host, controls(input.element), pair, commandsToRun(recorded.command));
  draw();
}
