// The Decrypt half of the page, with its demonstration of what the model says under a wrong key.
import { CoreError } from "../core/core";
import type { Bytes } from "lmcipher/bridge";
import { reveal, revealIfWatched } from "../ui/banner";
import { fromBase64, printable } from "../ui/bytes";
import { byId, fill, h, onClick } from "../ui/dom";
import { copyOnClick, saveFile } from "../ui/files";
import { seconds, size } from "../ui/format";
import { Task } from "../ui/task";
import { decrypt, guess, type Secret } from "./calls";
import { currentSecret, isCurrent, onSecretChange } from "./secret";
import { Preview } from "./preview";
import { type Attachment, Source } from "./source";

/** In bytes. It has room for the armored ciphertext of the largest message that the page encrypts. */
const ciphertextLimit = 32_000_000;

const resultArea = byId("decrypt-result", HTMLElement);
const messagePanel = byId("opened", HTMLElement);
const preview = new Preview(byId("opened-text", HTMLElement));
const copy = byId("opened-copy", HTMLButtonElement);
const guessPanel = byId("guess", HTMLDetailsElement);
const task = new Task(byId("decrypt-task", HTMLElement));
const guessTask = new Task(byId("guess-task", HTMLElement));
const source = new Source("ciphertext", ciphertextLimit, task, () => {
  task.stop("the ciphertext changed");
  clear();
});

/** The secret of the decryption that is running, or that ran last. */
let secret: Secret | undefined;
/** The text is undefined if the bytes are not UTF-8. */
let message: { data: Bytes; text: string | undefined } | undefined;

function asText(data: Bytes): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(data);
  } catch {
    return undefined;
  }
}

function clear() {
  guessTask.cancel();
  message = undefined;
  messagePanel.hidden = guessPanel.hidden = true;
  guessPanel.open = false;
  preview.show("");
  fill(byId("guess-text", HTMLElement));
}

function showGuess() {
  return guessTask.run("Reciting", async (signal) => {
    const text = await guess(null, { data: source.bytes(), signal });
    fill(byId("guess-text", HTMLElement), printable(fromBase64(text)));
    if (!text) guessTask.say("The message is empty, so the model says nothing.");
    revealIfWatched(guessPanel);
  });
}

async function decryptSource(signal: AbortSignal) {
  clear();
  const data = source.bytes();
  if (data.length === 0) throw new Error(source.fileName ? "the file is empty" : "paste a ciphertext, or choose a file");
  secret = currentSecret();
  const result = await decrypt(secret, {
    data,
    signal,
    onProgress: ({ bytes, total }) => task.progress(bytes / Math.max(total, 1), `Recited ${size(bytes)}`),
  }).catch((error: unknown) => {
    if (error instanceof CoreError && error.code === "key") guessPanel.hidden = false;
    throw error;
  });
  message = { data: result.data, text: asText(result.data) };
  if (message.text === undefined) preview.show("", "This is not UTF-8 text. Download it to open it.");
  else preview.show(message.text);
  copy.hidden = message.text === undefined;
  messagePanel.hidden = guessPanel.hidden = false;
  task.say(
    `Recited and checked ${size(result.data.length)} in ${seconds(result.seconds)}.`,
    !["sealed", "compact"].includes(result.variant) &&
      h("p", { class: "notice" }, `This was made with the research variant “${result.variant}”, which is not safe.`),
  );
  revealIfWatched(resultArea);
}

/** The ciphertext's name without its ending, and with an extension, so that the system knows what opens it. */
function downloadName(isText: boolean): string {
  const name = /^(.+)\.lmc(\.txt)?$/i.exec(source.fileName ?? "")?.[1] ?? "message";
  return name.includes(".") ? name : `${name}.${isText ? "txt" : "bin"}`;
}

export const hasCiphertext = () => !source.isEmpty;
export const isDecrypting = () => task.running;

export function startDecrypting() {
  if (!task.running || (secret && !isCurrent(secret))) task.restart("Reciting", "the secret changed", decryptSource);
  reveal(resultArea);
}

/** Puts a ciphertext in this half, as text or as a file, and decrypts it after any that is being decrypted. */
export function openCiphertext(ciphertext: string | Attachment) {
  void task.queue("Reciting", (signal) => {
    source.set(ciphertext);
    return decryptSource(signal);
  });
  byId("decrypt", HTMLElement).focus({ preventScroll: true });
  reveal(resultArea);
}

// An error such as "Wrong key" does not hold for the next secret.
onSecretChange(() => {
  if (task.running || message) return;
  task.cancel();
  clear();
});
onClick("decrypt", startDecrypting);
guessPanel.addEventListener("toggle", () => {
  if (guessPanel.open) void showGuess();
});
onClick("guess-again", showGuess);
onClick("opened-save", () => message && saveFile(downloadName(message.text !== undefined), message.data));
copyOnClick(copy, () => message?.text ?? "");
