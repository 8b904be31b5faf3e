// The puzzle's text and the solver's options, as the form has them.
import { type Bytes, languages } from "lmcipher/bridge";
import { byId, fill, h, onClick } from "../ui/dom";
import { readFile, takeFiles } from "../ui/files";
import { languageName, size } from "../ui/format";
import { readText, type SolveArgs } from "./calls";
import { cipherOptions } from "./ciphers";
import { Fields, type Values } from "./form";

/** The page reads the puzzle again after each keystroke, so it takes less than the command line does. */
export const maxPuzzleBytes = 200_000;
/** A model is copied to the worker with every call that uses it. */
const maxModelBytes = 64_000_000;
/** The name of the language whose model is the user's own file. */
export const ownModelName = "file";

export const puzzleBox = byId("puzzle", HTMLTextAreaElement);
const form = byId("options", HTMLFormElement);
const languageBox = byId("language", HTMLSelectElement);
byId("cipher", HTMLSelectElement).append(...cipherOptions(), h("option", { value: "charcode" }, "Garbled text from a PDF"));
const keyBox = byId("font-key", HTMLTextAreaElement);
const fields = new Fields(form);

let ownModel: Bytes | undefined;

export const languageOptions = () =>
  Object.keys(languages)
    .sort((a, b) => languageName(a).localeCompare(languageName(b)))
    .map((value) => h("option", { value }, languageName(value)));

/** The options that differ from their defaults. */
export const changedOptions = () => fields.changed();

function showCount() {
  const changed = Object.keys(changedOptions()).length;
  const badge = byId("options-count", HTMLElement);
  fill(badge, `${changed} set`);
  badge.hidden = changed === 0;
}

/** Sets the named options, and resets the others. */
export function setOptions(wanted: Values) {
  fields.set(wanted);
  showCount();
}

function showForm(open: boolean) {
  form.hidden = !open;
  byId("options-toggle", HTMLElement).ariaExpanded = String(open);
}

/** Puts a garbled text's key under Options, for the user to correct. */
export function editKey(fontKey: string) {
  keyBox.value = fontKey;
  showCount();
  showForm(true);
  keyBox.focus();
  const guess = Math.max(0, fontKey.search(/^\S+ +\S+ \?/m));
  keyBox.setSelectionRange(guess, guess);
  keyBox.scrollTop = (keyBox.scrollHeight * fontKey.slice(0, guess).split("\n").length) / fontKey.split("\n").length - keyBox.clientHeight / 2;
}

export const isByLines = () => fields.values().lines === "on";
export const isHomophonic = () => fields.values().homophonic === "on" || fields.values().cipher === "homophonic";
export const chosenLanguage = () => languageBox.value;
/** The bytes that go with a call, if the language is the user's own. */
export const modelFile = () => (languageBox.value === ownModelName ? ownModel : undefined);

/** Returns the puzzle and its options as the core takes them. It throws if an option is invalid or the text too long. */
export function query(): SolveArgs {
  const invalid = fields.all.find((field) => !field.validity.valid);
  if (invalid) {
    showForm(true);
    throw new Error(`${invalid.labels?.[0]?.firstChild?.textContent?.trim() ?? invalid.name}: ${invalid.validationMessage}`);
  }
  if (new Blob([puzzleBox.value]).size > maxPuzzleBytes)
    throw new Error(`the puzzle is over this page's limit of ${size(maxPuzzleBytes)}; the command line takes more`);
  const { language, cipher, alphabet, hints = "", cribs = "", noSelf, homophonic, top, timeout, fontKey } = fields.values();
  return {
    text: puzzleBox.value,
    language,
    cipher,
    fontKey: fontKey?.trim(),
    alphabet,
    // "Q=e,W=t" is left for the core to split, since only it knows whether a comma is one of the symbols.
    hints: hints.split(/,\s+/).filter((hint) => hint),
    cribs: cribs.split(",").filter((crib) => crib.trim()),
    noSelf: noSelf === "on",
    homophonic: homophonic === "on",
    top: Number(top),
    timeout: Number(timeout),
  };
}

export function startOptions(changed: () => void, refuse: (error: unknown) => void) {
  const update = () => {
    showCount();
    changed();
  };
  const useModel = async (file: File) => {
    ownModel = await readFile(file, maxModelBytes);
    languageBox.querySelector(`[value="${ownModelName}"]`)?.remove();
    languageBox.append(h("option", { value: ownModelName }, file.name));
    languageBox.value = ownModelName;
    update();
  };
  languageBox.append(...languageOptions());
  onClick("options-toggle", () => showForm(form.hidden));
  form.addEventListener("change", (event) => {
    if (fields.all.some((field) => field === event.target)) update();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    setOptions({});
    changed();
  });
  const useKey = async (file: File) => {
    keyBox.value = await readText(null, { data: await readFile(file, maxPuzzleBytes) });
    update();
  };
  const keyButton = byId("key-choose", HTMLButtonElement);
  takeFiles(keyButton, keyButton, (file) => void useKey(file).catch(refuse), refuse);
  const button = byId("model-choose", HTMLButtonElement);
  takeFiles(button, button, (file) => void useModel(file).catch(refuse), refuse);
}
