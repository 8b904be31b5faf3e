// A text with the model's surprisal under each character, for the Encrypt and Learn pages.
import type { Character } from "lmcipher/bridge";
import { fromBase64, printable } from "./bytes";
import { type Child, h } from "./dom";

/** A character of this many bits has the strongest shade. */
const fullShadeBits = 12;
/** The caption names this many of the costliest characters. */
const named = 3;

export const totalBits = (characters: Character[]) => characters.reduce((sum, { bits }) => sum + bits, 0);

export function surprisalView(characters: Character[]): Child {
  const shown = characters.map(({ bytes, bits }) => ({ text: printable(fromBase64(bytes)), bits }));
  // Lines break between words where they can.
  const words: HTMLElement[][] = [[]];
  for (const { text, bits } of shown) {
    const shade = Math.round(Math.min(bits / fullShadeBits, 1) * 100);
    words.at(-1)?.push(h("span", { class: "character", style: `--shade: ${shade}%` }, h("b", {}, text), h("small", {}, Math.round(bits))));
    if (text === " " || text === "↵") words.push([]);
  }
  const costliest = [...shown].sort((a, b) => b.bits - a.bits).slice(0, named);
  const list = costliest.map(({ text, bits }) => `${text === " " ? "a space" : `“${text}”`} (${bits.toFixed(1)} bits)`).join(", ");
  return [
    h("div", { class: "surprisal", "aria-hidden": "true" }, words.map((word) => h("span", {}, word))),
    shown.length > 0 && h("p", { class: "note costliest" }, `Under each character is its cost in bits. The greatest surprises: ${list}. The model starts afresh every 64 bytes, so what follows each cut costs more.`),
  ];
}
