// Files in and out of the page.
import type { Bytes } from "lmcipher/bridge";
import { h } from "./dom";
import { size } from "./format";

/** Reads a file, or refuses it unread if it has more than limit bytes. */
export async function readFile(file: File, limit: number): Promise<Bytes> {
  if (file.size > limit)
    throw new Error(
      `the file ${file.name} has ${file.size.toLocaleString("en")} bytes, over this page's limit of ${size(limit)}; the command line takes more`,
    );
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error(`could not read ${file.name}; is it a folder?`, { cause });
  }
}

export function saveFile(name: string, contents: Bytes | string) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // The browser does not say when it has read the blob, so it is given a generous minute.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;

function preventNavigation(event: DragEvent) {
  if (hasFiles(event)) event.preventDefault();
}

/** Calls take with a file that is chosen with the button or dropped on the zone, or refuse if several are dropped. */
export function takeFiles(
  button: HTMLButtonElement,
  zone: HTMLElement,
  take: (file: File) => void,
  refuse: (error: Error) => void,
) {
  const input = h("input", { type: "file", hidden: true, id: `${button.id}-input` });
  button.after(input);
  button.addEventListener("click", () => input.click());
  const offer = ([file, ...others]: File[]) => {
    if (others.length > 0) refuse(new Error("drop one file at a time"));
    else if (file) take(file);
  };
  input.addEventListener("change", () => {
    offer(Array.from(input.files ?? []));
    input.value = ""; // so that the same file can be chosen again
  });
  zone.addEventListener("dragover", (event) => zone.classList.toggle("dropping", hasFiles(event)));
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("dropping");
    offer(Array.from(event.dataTransfer?.files ?? []));
  });
  // Otherwise the browser would open the file in place of the page, and the page's work would be lost.
  addEventListener("dragover", preventNavigation);
  addEventListener("drop", preventNavigation);
}

/** Long enough to read the button's answer. */
const copiedMs = 1800;

/** Makes a button copy text, and say for a moment whether it could. */
export function copyOnClick(button: HTMLButtonElement, text: () => string) {
  const label = button.textContent;
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused to copy";
    }
    setTimeout(() => (button.textContent = label), copiedMs);
  };
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", () => void copy());
}
