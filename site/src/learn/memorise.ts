// Steps to memorise: our recorded runs beside the paper's, and one trial of the reader's own.
import recorded from "../../../docs/results/memorize.json";
import { fill, h, svg } from "../ui/dom";
import { count } from "../ui/format";
import { Task } from "../ui/task";
import { memorise, tuning } from "./calls";
import { choice, controls, form, menu, defined, textField } from "./controls";
import { label, panel, commandsToRun, table, withCommas } from "./figure";
import { lineChart, type Scale, type Series } from "./lines";
import * as paper from "./papers";

/** The trials at one setting, as docs/results/reduce_selm.py writes them. Steps is their mean, or null if all failed. */
interface Cell {
  variant: string;
  domain: string;
  tokens: number;
  dim: number;
  failed: number;
  steps: number | null;
  interval: number | null;
  norm: number | null;
}
interface Run {
  command: string;
  trials: number;
  cells: Cell[];
}

const dimAxis: Scale = { title: "d, the entries of θ", log: true, ticks: paper.dims, format: (d) => `${d / 1000}k` };
const stepsAxis = (most: number): Scale => ({ title: "Steps", log: true, ticks: [10, 30, 100, 300, 1000, 3000, 10_000].filter((n) => n <= most), format: withCommas });

const meanSteps = (cell: Cell) => `${cell.steps ?? "–"}${cell.interval ? ` ± ${cell.interval}` : ""}`;

function series(name: string, run: Run, wanted: (cell: Cell) => boolean): Series {
  const points = run.cells.filter(wanted).flatMap((cell) => {
    const text = meanSteps(cell) + (cell.failed > 0 ? ` (${cell.failed} of ${run.trials} failed)` : "");
    return cell.steps === null ? [] : { x: cell.dim, y: cell.steps, interval: cell.interval ?? 0, hollow: cell.failed > 0, text };
  });
  return { name, points };
}

const { tinyDomains, tinyLengths, tinyUntrained } = recorded;
const domain = (name: string, key: string) => series(name, tinyDomains, (cell) => cell.domain === key);

const studies = {
  domain: {
    ours: `tiny, 32 bytes, ${tinyDomains.trials} trials a point.`,
    theirs: "GPT-2, 100 tokens, 10 trials a point.",
    runs: [tinyDomains],
    y: stepsAxis(1000),
    series: [domain("prose", "prose"), domain("random bytes", "random-bytes"), domain("technical", "technical"), domain("random words", "random-words")],
    finding: "Random bytes are hardest for both. To tiny, which knows little more than spelling, the other three are much alike.",
  },
  length: {
    ours: `tiny, prose, ${tinyLengths.trials} trials a point, given up after 300 steps.`,
    theirs: "GPT-2, news, 10 trials a point.",
    runs: [tinyLengths],
    y: stepsAxis(10_000),
    series: [...new Set(tinyLengths.cells.map((cell) => cell.tokens))].map((n) => series(`${n} bytes`, tinyLengths, (cell) => cell.tokens === n)),
    finding: "A longer message needs a larger d. When that is too small, the steps soar, and then the message does not fit at all.",
  },
  model: {
    ours: `32 bytes of prose, ${tinyUntrained.trials} trials a point, the untrained ones given up after 300 steps.`,
    theirs: "100 tokens of news, 10 trials a point.",
    runs: [tinyDomains, tinyUntrained],
    y: stepsAxis(10_000),
    series: [domain("tiny", "prose"), series("tiny, untrained", tinyUntrained, () => true)],
    finding: "Knowing the language helps when room is short. The untrained tiny catches up by d = 3,000, and the untrained GPT-2 only near 30,000.",
  },
};

type Study = keyof typeof studies;
const studyNames: Record<Study, string> = { domain: "Kind of text", length: "Length", model: "Model" };

const theirSeries = (study: Record<string, (number | null)[]>): Series[] =>
  Object.entries(study).map(([name, means]) => ({
    name,
    points: means.flatMap((steps, i) => (steps === null ? [] : { x: defined(paper.dims[i]), y: steps, text: `about ${withCommas(steps)}` })),
  }));

export function memoriseDemo(host: HTMLElement) {
  /** The reader's last trial, if it succeeded, and the one chart that it is marked on. */
  let yours: { study: Study; dim: number; steps: number } | undefined;
  const by = choice("Compare by", Object.entries(studyNames) as [Study, string][], draw);
  const charts = h("div", { class: "pair" });
  const commentary = h("p", { class: "commentary", role: "status" });
  const commands = h("div");

  const message = textField("Your own message", "q7#Zk!x9$Wp@2v&Jm^4Xr*8Lz%1Gt?5B");
  const dim = menu("d", paper.dims.map((d) => [d, withCommas(d)] as const));
  const model = menu("Model", [["trained", "tiny"], ["untrained", "untrained"]]);
  const status = h("div");
  const task = new Task(status);

  function draw() {
    const study = studies[by.value];
    const someFailed = study.series.some((s) => s.points.some((p) => p.hollow));
    const ours = lineChart("Our steps to memorise", dimAxis, study.y, study.series, (atX, atY) => {
      return yours?.study === by.value && svg("g", { class: "yours" }, svg("circle", { cx: atX(yours.dim), cy: atY(yours.steps), r: 7 }), label(atX(yours.dim) + 4, atY(yours.steps) - 13, "yours"));
    });
    fill(
      charts,
      panel("ours", `${study.ours} Bars are 95% intervals.${someFailed ? " A hollow point leaves out trials that failed." : ""}`, ours),
      panel("paper", `${study.theirs} A token of English is about a word. Read from the authors’ charts, where a failure counts as 10,000.`, lineChart("The paper’s steps to memorise", dimAxis, study.y, theirSeries(paper.steps[by.value]))),
    );
    fill(commentary, study.finding);
    fill(commands, commandsToRun(...study.runs.map((run) => run.command)));
  }

  function run() {
    const args = { message: message.input.value, dim: dim.value, untrained: model.value === "untrained" };
    // Only the chart of models has the untrained one to compare with.
    const study = args.untrained ? "model" : by.value;
    void task.queue("Tuning…", async (signal) => {
      yours = undefined;
      task.say();
      draw();
      const { memorised, steps } = await memorise(args, { signal, core: tuning, onProgress: (n) => task.progress(undefined, `Tuning: step ${n}`) });
      const trial = `${count(new TextEncoder().encode(args.message).length, "byte")} at d = ${withCommas(args.dim)}`;
      if (!memorised) {
        task.say(`Not memorised in ${steps} steps: ${trial}. Try ${args.dim === paper.dims.at(-1) ? "a shorter message" : "a larger d"}.`);
        return;
      }
      yours = { study, dim: args.dim, steps };
      by.value = study;
      task.say(`Memorised in ${steps} steps, checking every tenth: ${trial}. It is ringed on our chart under “${studyNames[study]}”.`);
      draw();
    });
  }

  fill(host, controls(by.element), charts, commentary, commands, h("div", { class: "aside" }, form("Run a live trial", run, message.element, dim.element, model.element), status));
  draw();
}

export function gpt2Table(host: HTMLElement) {
  const { gpt2Steps, gpt2Small, gpt2Norms, gpt2Regularised } = recorded;
  const find = (run: Run, domain: string, variant = "original") => defined(run.cells.find((cell) => cell.domain === domain && cell.variant === variant));
  const steps = (name: string, run: Run, domain: string, theirs: number[]) => {
    const cell = find(run, domain);
    return [`Steps: ${name}, d = ${withCommas(cell.dim)}`, meanSteps(cell), defined(theirs[paper.dims.indexOf(cell.dim)]), run.trials];
  };
  const norm = (name: string, run: Run, variant: string, side: 0 | 1) => [
    [`Length of θ, in 10⁻⁵: ${name}, `, h("code", {}, variant)],
    (1e5 * defined(find(run, side ? "random-bytes" : "news", variant).norm)).toFixed(2),
    (1e5 * defined(paper.norms[variant])[side].mean).toFixed(2),
    run.trials,
  ];
  fill(
    host,
    table("Our results on GPT-2 and the paper’s", [
      ["GPT-2, 100 tokens", "Ours", "The paper’s", "Our trials"],
      steps("news", gpt2Steps, "news", paper.steps.domain.news),
      steps("random bytes", gpt2Steps, "random-bytes", paper.steps.domain["random bytes"]),
      steps("news", gpt2Small, "news", paper.steps.domain.news),
      norm("news", gpt2Norms, "original", 0),
      norm("random bytes", gpt2Norms, "original", 1),
      norm("news", gpt2Regularised, "l2", 0),
      norm("news", gpt2Regularised, "dist", 0),
    ]),
    h("p", { class: "note" }, "± is a 95% interval. Part three explains the length of θ, and the variants."),
    commandsToRun(
      "# news and random-bytes are folders of the authors' messages.",
      gpt2Steps.command,
      gpt2Small.command,
      "# For the lengths, each folder holds only its first message.",
      gpt2Norms.command,
      gpt2Regularised.command,
    ),
  );
}
