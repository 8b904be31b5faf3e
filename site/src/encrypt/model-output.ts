// Showing a model's output beside the message.
import { printable } from "../ui/bytes";
import { type Child, h } from "../ui/dom";

/** Colours each character of the model's output by whether it matches the message, and counts the bytes that match. */
export function compare(output: Uint8Array, message: Uint8Array): { view: Child; right: number } {
  const runs: { start: number; end: number; same: boolean }[] = [];
  for (let start = 0, end = 1; start < output.length; start = end++) {
    // Bytes are compared a character at a time. In UTF-8 that is a first byte and up to three of the form 10xxxxxx.
    const continues = () => (message[end] ?? 0) >> 6 === 2 && end < start + 4;
    while (end < output.length && continues()) end++;
    // A character that the output's end cuts in two is left out.
    if (continues()) break;
    const same = output.subarray(start, end).every((byte, i) => byte === message[start + i]);
    const last = runs.at(-1);
    if (last?.same === same) last.end = end;
    else runs.push({ start, end, same });
  }
  return {
    view: runs.map(({ start, end, same }) =>
      h("span", { class: same ? "is-plain" : "is-cipher" }, printable(output.subarray(start, end))),
    ),
    right: output.filter((byte, i) => byte === message[i]).length,
  };
}
