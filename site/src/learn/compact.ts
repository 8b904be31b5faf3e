// The size of a text's ciphertext, beside its cross-entropy.
import { fill, h } from "../ui/dom";
import { count } from "../ui/format";
import { surprisalView, totalBits } from "../ui/surprisal";
import { type Sizes, sizes } from "./calls";
import { button, controls, randomBelow, whenSeen } from "./controls";
import { QuickStatus } from "./quick";

/** Encrypting waits until typing has paused for this many milliseconds. */
const pauseMs = 150;

const prose =
  "It was late in the autumn when the ferry stopped running, and the island was left to itself. Nobody minded much. The shop kept its hours, and the doctor, who had meant to leave in the spring, found that she had planted onions. They would not be ready before the end of the summer, she said, and there was nothing more to be done about it.";

/** Each has the length of the prose, so that only compact's size differs among them. */
const examples: Record<string, () => string> = {
  Prose: () => prose,
  Backwards: () => Array.from(prose).reverse().join(""),
  "Random letters": () => Array.from(prose, () => "abcdefghijklmnopqrstuvwxyz ".charAt(randomBelow(27))).join(""),
};

function bars({ message, sealed, compact, overhead, characters }: Sizes) {
  const crossEntropy = Math.ceil(totalBits(characters) / 8);
  const longest = Math.max(sealed, compact, crossEntropy);
  const part = (bytes: number, kind = "") => h("i", { class: kind, style: `width: ${(100 * bytes) / longest}%` });
  const row = (name: string, series: string, bytes: number, header = 0) => [
    h("dt", {}, name),
    h("dd", { class: series }, h("span", {}, part(bytes - header), part(header, "overhead")), h("b", {}, count(bytes, "byte"))),
  ];
  return [
    h("dl", { class: "sizes" }, row("The text", "s3", message), row("Cross-entropy", "s0", crossEntropy), row("compact", "s1", compact, overhead), row("sealed", "s4", sealed)),
    h(
      "p",
      { class: "commentary", role: "status" },
      `Even an empty message takes ${overhead} bytes with compact, which is the pale part of its bar.`,
      crossEntropy > 0 && ` This text adds ${compact - overhead}, or ${((compact - overhead) / crossEntropy).toFixed(1)} times its cross-entropy.`,
    ),
  ];
}

export function compactDemo(host: HTMLElement) {
  const input = h("textarea", { class: "is-plain", rows: 4, autocomplete: "off", spellcheck: "false", oninput: () => update(pauseMs) }, prose);
  const result = h("div", { class: "stack" });
  const status = new QuickStatus(host);
  let latest = 0;

  function update(waitMs = 0) {
    const turn = ++latest;
    const measure = async () => {
      await new Promise((resolve) => setTimeout(resolve, waitMs));
      return turn === latest ? sizes(null, { data: new TextEncoder().encode(input.value) }) : undefined;
    };
    status.run(
      measure,
      (measured) => fill(result, measured && [bars(measured), surprisalView(measured.characters)]),
      () => fill(result),
    );
  }

  const choices = Object.entries(examples).map(([name, make]) =>
    button(name, () => {
      input.value = make();
      update();
    }, "small"),
  );
  fill(host, h("label", { class: "field" }, "A text of up to 1,000 bytes", input), controls(choices), status.element, result);
  whenSeen(host, () => latest === 0 && update());
}
