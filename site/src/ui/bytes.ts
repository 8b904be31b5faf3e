// Showing any bytes at all as text.

export const fromBase64 = (text: string) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));

const utf8 = new TextDecoder();

/** Shows bytes as UTF-8 if they are that, or else as Latin-1, with a dot for whatever does not print. */
export function printable(bytes: Uint8Array): string {
  const text = utf8.decode(bytes);
  return (text.includes("\ufffd") ? String.fromCharCode(...bytes) : text).replace(/\n/g, "↵").replace(/\p{C}/gu, "·");
}
