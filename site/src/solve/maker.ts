// Setting puzzles from the user's own text.
import { CoreError } from "../core/core";
import { reveal } from "../ui/banner";
import { byId, fill, h, onClick } from "../ui/dom";
import { sentence, size } from "../ui/format";
import { Task } from "../ui/task";
import { type Exercise, makePuzzle } from "./calls";
import { cipherOptions, keywordCount } from "./ciphers";
import { Fields, type Values } from "./form";
import { languageOptions, maxPuzzleBytes } from "./options";
import type { Origin } from "./source";
import { showWorksheet } from "./worksheet";

export interface SavedMaker {
  values: Values;
  seed: string;
}

/** More lines than this are probably a wrapped text, and would make a worksheet of dozens of pages. */
const maxPuzzles = 50;

const section = byId("maker", HTMLElement);
const languageBox = byId("maker-language", HTMLSelectElement);
const cipherBox = byId("maker-cipher", HTMLSelectElement);
const alphabetBox = byId("maker-alphabet", HTMLSelectElement);
const keywordBox = byId("maker-keyword", HTMLInputElement);
const list = byId("made", HTMLElement);
const task = new Task(byId("maker-task", HTMLElement));

fill(languageBox, languageOptions());
languageBox.value = "en";
fill(cipherBox, cipherOptions());
const fields = new Fields(section);

const newSeed = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The keys follow from the seed and the text, so a worksheet and a link that are made of the same text agree. */
let seed = newSeed();

export const saveMaker = (): SavedMaker => ({ values: fields.changed(), seed });

export function restoreMaker(saved: SavedMaker) {
  seed = saved.seed;
  fields.set(saved.values);
  formChanged();
}

function formChanged() {
  const keywords = keywordCount(cipherBox.value);
  alphabetBox.disabled = cipherBox.value !== "substitution";
  keywordBox.disabled = alphabetBox.disabled ? keywords === 0 : !alphabetBox.value.startsWith("k");
  keywordBox.placeholder = keywords > 1 ? "Key, square" : "Any word";
  task.stop("the text or its settings changed");
  list.hidden = true;
}

/** Makes the puzzles that the form asks for. A line that cannot be enciphered is left out, and named in a warning. */
async function makeAll(signal: AbortSignal): Promise<{ exercises: [Exercise, ...Exercise[]]; warnings: string[] }> {
  const { text = "", plainLanguage = "", cipherAlphabet = "", keyword = "", groups, perLine } = fields.values();
  if (new Blob([text]).size > maxPuzzleBytes) throw new Error(`the text is over this page's limit of ${size(maxPuzzleBytes)}`);
  const lines = (perLine ? text.split("\n") : [text])
    .map((text, i) => ({ text, number: i + 1 }))
    .filter(({ text }) => text.trim());
  if (lines.length > maxPuzzles)
    throw new Error(`${lines.length} lines are too many: at most ${maxPuzzles} puzzles can be made at once`);

  const recipe = {
    language: plainLanguage,
    cipher: cipherBox.value,
    alphabet: alphabetBox.disabled ? "" : cipherAlphabet,
    keyword: keywordBox.disabled ? "" : keyword,
    groups: groups === "on",
    seed,
  };
  const exercises: Exercise[] = [];
  const faults: { line: string; error: Error }[] = [];
  for (const { text, number } of lines) {
    try {
      exercises.push(await makePuzzle({ ...recipe, text }, { signal }));
    } catch (error) {
      if (!(error instanceof CoreError)) throw error;
      faults.push({ line: `Line ${number} (${excerpt(text)})`, error });
    }
  }
  const [first, ...rest] = exercises;
  if (!first) throw faults[0]?.error ?? new Error("type the text to encipher first");
  return {
    exercises: [first, ...rest],
    warnings: faults.map(({ line, error }) => sentence(`${line} was left out: ${error.message}`)),
  };
}

const excerpt = (text: string) => `“${text.trim().replace(/^(.{30}).+/u, "$1…")}”`;

export function startMaker(open: (origin: Origin) => void, changed: () => void) {
  const openExercise = ({ answer: { cipher, ciphertext, plaintext }, token }: Exercise) => {
    const language = languageBox.value;
    if (cipher === "substitution") open({ text: ciphertext, options: { language, noSelf: "on" }, token, plaintext });
    else open({ text: ciphertext, options: { language } });
  };
  const goTo = (exercise: Exercise) => {
    openExercise(exercise);
    byId("puzzle-zone", HTMLElement).scrollIntoView();
  };
  const row = (exercise: Exercise, i: number) =>
    h(
      "li",
      {},
      `Puzzle ${i + 1}`,
      h("span", { class: "mono is-cipher" }, exercise.answer.ciphertext),
      h(
        "button",
        { type: "button", class: "button small", "aria-label": `Open puzzle ${i + 1}`, onclick: () => goTo(exercise) },
        "Open",
      ),
    );
  /** Makes and lists the puzzles. `use` then does its part, and may return something to tell the user. */
  const make = (use: (made: Awaited<ReturnType<typeof makeAll>>) => string | undefined) =>
    task.queue("Making puzzles", async (signal) => {
      const made = await makeAll(signal);
      fill(list, made.exercises.map(row));
      list.hidden = false;
      task.say([use(made), ...made.warnings].map((text) => text && h("p", { class: "notice" }, text)));
    });

  section.addEventListener("input", formChanged);
  onClick("make", () =>
    make(({ exercises }) => {
      if (exercises.length === 1) {
        goTo(exercises[0]);
        return undefined;
      }
      openExercise(exercises[0]);
      reveal(list);
      return `The first of your ${exercises.length} puzzles is now the one above. Open any of them to solve or share it.`;
    }),
  );
  onClick("make-worksheet", () =>
    make(({ exercises, warnings }) => {
      const asPrinted = ({ answer, layout }: Exercise) =>
        answer.cipher === "substitution" ? { answer, layout } : { answer, layout, ciphertext: answer.ciphertext };
      showWorksheet(exercises.map(asPrinted), warnings);
      return undefined;
    }),
  );
  onClick("make-again", () => {
    seed = newSeed();
    changed();
    return make(() => "These have new keys. Worksheets and links that you made before keep the old ones.");
  });
}
