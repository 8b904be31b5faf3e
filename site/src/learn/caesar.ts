// The Caesar cipher, and Eve's search through its keys.
import { fill, h } from "../ui/dom";
import { caesar } from "./calls";
import { controls, slider, textField } from "./controls";
import { QuickStatus } from "./quick";

const alphabet = "abcdefghijklmnopqrstuvwxyz";

export function caesarDemo(host: HTMLElement) {
  const message = textField("Alice’s message", "meet me at the old mill", update);
  const key = slider("Key", { min: 0, max: 26, value: 3 }, update);
  const status = new QuickStatus(host);
  const strip = h("div", { class: "alphabets mono", "aria-hidden": "true" });
  const ciphertext = h("output", { class: "big mono is-cipher", "aria-label": "Ciphertext" });
  const unshifted = h("p", { class: "note", hidden: true }, "This cipher slides only a to z. Other letters and digits reach Eve as they are.");
  const readings = h("ol", { class: "readings mono", start: 0 });

  function drawStrip(shifted: string) {
    const used = message.input.value.toLowerCase();
    fill(
      strip,
      Array.from(alphabet, (letter, i) =>
        h("div", { class: used.includes(letter) && "used" }, h("span", { class: "is-plain" }, letter), h("span", { class: "is-cipher" }, shifted[i] ?? "·")),
      ),
    );
  }

  function update() {
    const draw = (result: { alphabet: string; ciphertext: string; readings: string[] }) => {
      drawStrip(result.alphabet);
      fill(ciphertext, result.ciphertext);
      unshifted.hidden = !/[\p{L}\p{N}]/u.test(result.ciphertext.replace(/[a-z]/gi, ""));
      fill(readings, result.readings.map((reading, i) => h("li", { class: i === key.value % alphabet.length && "right" }, reading)));
    };
    status.run(() => caesar({ message: message.input.value, key: key.value }), draw, () => draw({ alphabet: "", ciphertext: "", readings: [] }));
  }

  fill(
    host,
    controls(message.element, key.element),
    status.element,
    strip,
    h("div", {}, h("p", { class: "eyebrow" }, "What Eve sees"), ciphertext, unshifted),
    h("details", {}, h("summary", {}, "Try every key, as Eve would"), readings),
  );
  drawStrip("");
  update();
}
