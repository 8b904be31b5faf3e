// The ciphers and codes that the page can insist on or make, by the names that the core knows.
import { h } from "../ui/dom";
import type { Answer } from "./calls";
import { isRepair } from "./garbled";

/** Each has its title, and how many keywords its key is made from. */
const ciphers: Record<string, [title: string, keywords: number] | undefined> = {
  substitution: ["Simple substitution", 0],
  homophonic: ["Homophonic", 0],
  vigenere: ["Vigenère", 1],
  beaufort: ["Beaufort", 1],
  "variant-beaufort": ["Variant Beaufort", 1],
  porta: ["Porta", 1],
  autokey: ["Autokey", 1],
  periodic: ["Quagmire or other periodic", 2],
  nihilist: ["Nihilist", 2],
  railfence: ["Rail fence", 0],
  permutation: ["Block permutation", 1],
  columnar: ["Columnar transposition", 1],
  polybius: ["Polybius square", 1],
  playfair: ["Playfair", 1],
  bifid: ["Bifid", 1],
  hill: ["Hill", 1],
  adfgvx: ["ADFGVX", 2],
  baconian: ["Baconian", 0],
  morse: ["Morse code", 0],
  reversed: ["Reversed", 0],
  binary: ["Binary", 0],
  octal: ["Octal", 0],
  decimal: ["Decimal", 0],
  hex: ["Hex", 0],
  base64: ["Base64", 0],
};

export const cipherTitle = (name: string) => ciphers[name]?.[0] ?? name;
export const keywordCount = (name: string) => ciphers[name]?.[1] ?? 0;
export const cipherOptions = () => Object.keys(ciphers).map((value) => h("option", { value }, cipherTitle(value)));

/** Reports whether an answer gives a letter to each symbol as the puzzle writes it. Only such an answer fits the board. */
export const isSymbolTable = (answer: Pick<Answer, "cipher" | "key" | "layers">) =>
  !answer.layers && !isRepair(answer) && Object.keys(answer.key).length > 0;
