// The Encrypt half of the page.
import { Core } from "../core/core";
import type { Bytes } from "lmcipher/bridge";
import { reveal, revealIfWatched } from "../ui/banner";
import { byId, fill, h, onClick } from "../ui/dom";
import { copyOnClick, saveFile } from "../ui/files";
import { seconds, size } from "../ui/format";
import { Task } from "../ui/task";
import { armor, encrypt, type Secret, surprisal } from "./calls";
import { hideCosts, showCosts } from "./costs";
import { hideAnimation, showAnimation } from "./animation";
import { isCurrent, isWeak, noteEncrypted, onSecretChange, secretFault, secretToEncrypt } from "./secret";
import { openCiphertext } from "./decrypt";
import { Preview, previewLength } from "./preview";
import { Source } from "./source";

/** In bytes. A message of this size takes minutes in a browser. */
const messageLimit = 4_000_000;
/** The core scores only the start of a message, which is shorter than this. */
const sentBytes = 1024;

/** Encrypting can take minutes, so it has a worker of its own, and nothing else waits for it. */
const core = new Core();
const resultArea = byId("encrypt-result", HTMLElement);
const compactBox = byId("compact", HTMLInputElement);
const preview = new Preview(byId("sealed-text", HTMLElement));
const task = new Task(byId("encrypt-task", HTMLElement));
const source = new Source("message", messageLimit, task, () => {
  task.stop("the message changed");
  clear();
});

/** The secret of the encryption that is running, or that ran last. */
let secret: Secret | undefined;
let ciphertext: { name: string; binary: Bytes; text: string } | undefined;

/** Offers the ciphertext only while the secret on screen is the one that opens it. */
function draw() {
  const opens = secret !== undefined && isCurrent(secret);
  byId("sealed", HTMLElement).hidden = !ciphertext || !opens;
  byId("sealed-outdated", HTMLElement).hidden = !ciphertext || opens;
  fill(byId("sealed-secret", HTMLElement), secret?.passphrase ? "passphrase" : "key");
}

function clear() {
  secret = ciphertext = undefined;
  draw();
  hideAnimation();
  hideCosts();
}

async function encryptSource(signal: AbortSignal) {
  clear();
  const data = source.bytes();
  if (source.isEmpty) throw new Error("type a message, or choose a file");
  const used = (secret = await secretToEncrypt({ signal, core }));
  signal.addEventListener("abort", hideAnimation); // on Cancel or an error
  const compact = compactBox.checked;
  const result = await encrypt({ secret: used, compact }, {
    data,
    signal,
    core,
    onProgress({ bytes, total, frames }) {
      if (frames) showAnimation(frames, data);
      else task.progress(bytes / total, `Memorised ${size(bytes)} of ${size(total)}`);
    },
  });
  const text = await armor(null, { data: result.data, signal, core });
  if (compact) showCosts(await surprisal(null, { data: data.slice(0, sentBytes), signal, core }), data.length);
  ciphertext = { name: `${source.fileName ?? "message"}.lmc`, binary: result.data, text };
  preview.show(text);
  noteEncrypted(used);
  draw();
  task.say(
    `Encrypted ${size(data.length)} into ${size(result.data.length)} in ${seconds(result.seconds)}.`,
    isWeak(used) && h("p", { class: "notice" }, "The passphrase is weak, so anyone who gets this ciphertext may guess it."),
  );
  revealIfWatched(resultArea);
}

export const isEncrypting = () => task.running;

export function startEncrypting() {
  // Work that is running or done is not thrown away for a secret that will be refused, nor to start again on the same one.
  const fault = secretFault();
  if (fault) task.fail(new Error(fault));
  else if (!task.running || (secret && !isCurrent(secret))) task.restart("Memorising", "the secret changed", encryptSource);
  reveal(resultArea);
}

compactBox.addEventListener("change", () => {
  byId("compact-warning", HTMLElement).hidden = !compactBox.checked;
  task.stop("the option changed");
  clear();
});
onSecretChange(draw);
onClick("encrypt", startEncrypting);
onClick("encrypt-again", startEncrypting);
onClick("sealed-save", () => ciphertext && saveFile(ciphertext.name, ciphertext.binary));
onClick("sealed-save-text", () => ciphertext && saveFile(`${ciphertext.name}.txt`, ciphertext.text));
copyOnClick(byId("sealed-copy", HTMLButtonElement), () => ciphertext?.text ?? "");
onClick("sealed-try", () => {
  if (!ciphertext) return;
  const { name, binary, text } = ciphertext;
  openCiphertext(text.length <= previewLength && source.fileName === undefined ? text : { name, data: binary });
});
