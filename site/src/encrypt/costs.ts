// What each character of a compact message cost the model.
import { fromBase64 } from "../ui/bytes";
import { byId, fill } from "../ui/dom";
import { count } from "../ui/format";
import { surprisalView, totalBits } from "../ui/surprisal";
import type { Character } from "./calls";

const figure = byId("costs", HTMLElement);

export function showCosts(characters: Character[], messageBytes: number) {
  const bytes = characters.reduce((sum, character) => sum + fromBase64(character.bytes).length, 0);
  const bits = totalBits(characters);
  const subject = bytes < messageBytes ? `The first ${count(bytes, "byte")}` : count(bytes, "byte");
  fill(byId("costs-total", HTMLElement), `${subject}: ${count(Math.round(bits), "bit")}, or ${(bits / Math.max(bytes, 1)).toFixed(1)} a byte`);
  fill(byId("costs-text", HTMLElement), surprisalView(characters));
  figure.hidden = false;
}

export function hideCosts() {
  figure.hidden = true;
}
