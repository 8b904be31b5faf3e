// Numbers and names as the pages write them.

export const languageName = (code: string) => new Intl.DisplayNames("en", { type: "language" }).of(code) ?? code;

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Writes a number of bytes, exactly if it has four digits or fewer. */
export function size(bytes: number): string {
  if (bytes < 10_000) return count(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

export const seconds = (s: number) => (s < 1 ? `${Math.max(1, Math.round(s * 1000))} ms` : `${s.toFixed(1)} s`);

/** Turns an error, which the core writes in lower case, into a sentence. */
export function sentence(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
