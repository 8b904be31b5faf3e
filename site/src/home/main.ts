// The home page draws its heading as a cryptogram that solves itself. It does not run the Go core.
import "../style/site.css";
import "./home.css";
import { byId, fill, h } from "../ui/dom";
import { startPage } from "../ui/page";

const cipherAlphabet = "QJXVMBKZUFYGPDLWSNRCOHETIA";

const heading = byId("headline", HTMLElement);
const text = heading.textContent;
const occurrences = (letter: string) => text.toLowerCase().split(letter).length;
// The letters appear from the commonest to the rarest, as a person would solve them.
const solvingOrder = [...new Set(text.toLowerCase().match(/[a-z]/g))].sort((a, b) => occurrences(b) - occurrences(a));

function cell(character: string) {
  const letter = character.toLowerCase();
  const symbol = cipherAlphabet[letter.charCodeAt(0) - "a".charCodeAt(0)];
  return h(
    "span",
    { class: symbol ? "cell" : "cell punctuation", style: `--order: ${solvingOrder.indexOf(letter)}` },
    h("span", { class: "symbol" }, symbol),
    h("span", { class: "letter" }, character),
  );
}

const words = text.split(" ").map((word) => h("span", { class: "word" }, Array.from(word, cell)));
fill(heading, h("span", { class: "unseen" }, text), h("span", { class: "words", "aria-hidden": "true" }, words));
startPage();
