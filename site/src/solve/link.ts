// A puzzle in a link. It goes in the fragment, which a browser sends to no server.
import type { Values } from "./form";

/** In characters. Longer links are cut by some mail and chat programs. */
const maxLinkLength = 8000;

export interface Shared {
  text: string;
  options: Values;
  /** The true answer of a puzzle that this site made, as makePuzzle encodes it. */
  token?: string;
}

export function toLink({ text, options, token }: Shared): string {
  const url = new URL(location.pathname, location.origin);
  // The text is not last, since programs that find links leave out a final full stop.
  url.hash = new URLSearchParams({ puzzle: text, ...options, ...(token && { answer: token }), v: "1" }).toString();
  if (url.href.length > maxLinkLength)
    throw new Error(`the link would pass ${maxLinkLength.toLocaleString("en")} characters; send this puzzle as a file`);
  return url.href;
}

export function fromLink(): Shared | undefined {
  const { puzzle, answer, ...options } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return puzzle === undefined ? undefined : { text: puzzle, options, token: answer };
}
