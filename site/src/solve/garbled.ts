// The garbled text of a PDF: keeping it whole in the text box, and showing its repair.
import { type Child, h } from "../ui/dom";
import type { Answer, Layout } from "./calls";

const firstControlPicture = 0x2400;

/** Reports whether a text has control characters or (cid:N), which no cryptogram has. The solver finds other garbled text too. */
export const hasCodes = (text: string) => /\(cid:\d|[^\P{Cc}\s]|[␀-␟]/u.test(text);

/**
 * Writes a garbled text's control characters as their pictures, ␀ to ␟, which the solver takes for the same.
 * A text box would hide most of them, and turn a carriage return, which may be a letter, into a line feed.
 */
export function withControlPictures(text: string): string {
  if (!hasCodes(text)) return text;
  const lines = /(?<!\r)\n/.test(text) ? text : text.replaceAll("\r\n", "\n");
  return lines.replace(/[^\n -\uffff]/g, (control) => String.fromCharCode(firstControlPicture + control.charCodeAt(0)));
}

export const isRepair = ({ cipher }: Pick<Answer, "cipher">) => cipher === "charcode";

const markClasses: Record<string, string | undefined> = { unsure: "unsure-text", unread: "unread-text" };

/** Returns the start of a repaired text, at most `length` characters, with its guesses and unread parts marked. */
export function markRepair({ cells }: Layout, length: number): { shown: Child[]; shownLength: number } {
  const shown: Child[] = [];
  let shownLength = 0;
  for (const { plain, mark = "" } of cells) {
    const part = plain.slice(0, length - shownLength);
    if (part) shown.push(markClasses[mark] ? h("mark", { class: markClasses[mark] }, part) : part);
    shownLength += part.length;
  }
  return { shown, shownLength };
}
