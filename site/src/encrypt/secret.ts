// The key or passphrase. It lives in the page's memory and nowhere else.
import { type CallOptions, CoreError, isDownloadFailure } from "../core/core";
import { byId, choose, chosen, onClick, onReturn } from "../ui/dom";
import { copyOnClick, readFile, saveFile, takeFiles } from "../ui/files";
import { Task } from "../ui/task";
import { newKey, readKey, type Secret } from "./calls";

/** In bytes. The core has a lower limit; this one only spares the page from reading a huge file. */
const keyFileLimit = 1_000_000;

const keyBox = byId("key", HTMLTextAreaElement);
const passphraseBox = byId("passphrase", HTMLInputElement);
const repeatBox = byId("passphrase-again", HTMLInputElement);
const task = new Task(byId("key-task", HTMLElement));

/** A key file as the core writes it, and its keys without the comments. */
interface KeyFile {
  file: string;
  keys: string;
}

/**
 * The keys that were made on this page, or pasted and used to encrypt, and have not been saved. A pasted key may be
 * only on the clipboard, where the ciphertext will replace it. Only saving takes one off this list.
 */
let unsaved: (KeyFile & { hasEncrypted: boolean })[] = [];
/** The text of the key files that were loaded or saved. */
const files: string[] = [];
/** The file that last filled the key's box. */
let lastFile: KeyFile | undefined;
const listeners: (() => void)[] = [];

const keysOf = (file: string) => file.replace(/^\s*#.*\n?/gm, "").trim().toUpperCase();
const holds = (text: string, keys: string) => text.toUpperCase().includes(keys);
const unsavedIn = (text: string) => unsaved.filter(({ keys }) => holds(text, keys));
/** The unsaved keys that a ciphertext depends on. */
const atRisk = () => unsaved.filter(({ hasEncrypted }) => hasEncrypted);
const replacedAtRisk = () => atRisk().filter((key) => !unsavedIn(keyBox.value).includes(key));
const boxIsAtRisk = () => unsavedIn(keyBox.value).some(({ hasEncrypted }) => hasEncrypted);

/** Reports whether closing the page would leave a ciphertext with no key. */
export const hasKeyToLose = () => atRisk().length > 0;

export function currentSecret(): Secret {
  return chosen("secret") === "key" ? { key: keyBox.value } : { passphrase: passphraseBox.value };
}

export function isCurrent({ key, passphrase }: Secret): boolean {
  const now = currentSecret();
  return now.key?.trim() === key?.trim() && now.passphrase === passphrase;
}

export function onSecretChange(listener: () => void) {
  listeners.push(listener);
}

/**
 * Five random words, which are enough against offline guessing, take at least 20 characters and have at least
 * 8 different ones. A passphrase that passes this test may still be a well-known phrase.
 */
export const isWeak = ({ passphrase }: Secret) => !!passphrase && (passphrase.length < 20 || new Set(passphrase).size < 8);

/** Says why the secret cannot encrypt, if it cannot. A passphrase must be typed twice, since a slip would lose the message. */
export function secretFault(): string | undefined {
  const { passphrase } = currentSecret();
  if (passphrase === "") return "type a passphrase first";
  return passphrase && passphrase !== repeatBox.value ? "type the same passphrase in both boxes" : undefined;
}

/** Returns the secret on screen, having made a key if there is none. */
export async function secretToEncrypt(options: CallOptions<never>): Promise<Secret> {
  if (chosen("secret") === "key" && !keyBox.value.trim()) {
    const file = await newKey(null, options);
    if (chosen("secret") === "key" && !keyBox.value.trim()) useNewKey(file); // the user may have given one meanwhile
  }
  const fault = secretFault();
  if (fault) throw new Error(fault);
  return currentSecret();
}

/** Records that a ciphertext now depends on this secret. */
export function noteEncrypted({ key = "" }: Secret) {
  const keys = keysOf(key);
  const isPasted = keys && unsavedIn(key).length === 0 && !files.some((file) => holds(file, keys));
  if (isPasted) unsaved.push({ file: `${key.trim()}\n`, keys, hasEncrypted: true });
  for (const used of unsavedIn(key)) used.hasEncrypted = true;
  draw();
}

function draw() {
  byId("key-fields", HTMLElement).hidden = chosen("secret") !== "key";
  byId("passphrase-fields", HTMLElement).hidden = chosen("secret") === "key";
  byId("passphrase-weak", HTMLElement).hidden = !isWeak(currentSecret());
  byId("key-reminder", HTMLElement).hidden = chosen("secret") !== "key" || !boxIsAtRisk();
  byId("key-replaced", HTMLElement).hidden = replacedAtRisk().length === 0;
  keyBox.rows = Math.min(keyBox.value.trim().split("\n").length, 4);
  byId("key-copy", HTMLButtonElement).disabled = !keyBox.value.trim();
}

function secretChanged() {
  draw();
  for (const listener of listeners) listener();
}

function useKeyFile(file: string): KeyFile {
  lastFile = { file, keys: keysOf(file) };
  keyBox.value = lastFile.keys;
  choose("secret", "key");
  secretChanged();
  return lastFile;
}

function useNewKey(file: string) {
  unsaved.push({ ...useKeyFile(file), hasEncrypted: false });
  task.say("Made a new key. Save it, or it will be gone when you leave.");
}

const mayReplace = () =>
  !boxIsAtRisk() || confirm("The key in use has not been saved, and what it encrypted cannot be opened without it. Replace it?");

function makeKey() {
  if (mayReplace()) void task.queue("Making a key", async (signal) => useNewKey(await newKey(null, { signal })));
}

function load(source: File) {
  void task.queue("Reading the key", async (signal) => {
    const data = await readFile(source, keyFileLimit);
    const file = await readKey(null, { data, signal }).catch((error: unknown) => {
      throw error instanceof CoreError ? new Error(`the key file ${source.name}: ${error.message}`) : error;
    });
    if (!mayReplace()) return;
    files.push(file);
    const { length } = useKeyFile(file).keys.split("\n");
    task.say(`Using the ${length === 1 ? "key" : `${length} keys`} in ${source.name}.`);
  });
}

/** Saving needs neither the core nor the server, so nothing can delay it or make it fail. */
function save(name: string, file: string) {
  saveFile(name, file);
  files.push(file);
  const saved = unsavedIn(file);
  unsaved = unsaved.filter((key) => !saved.includes(key));
  draw();
  task.say(`Downloaded as ${name}. Keep it secret: it both encrypts and decrypts.`);
}

function saveBox() {
  const text = keyBox.value.trim();
  if (!text) task.fail(new Error("there is no key to save; make one first"));
  else if (text === lastFile?.keys) save("lmcipher.key", lastFile.file);
  else {
    save("lmcipher.key", `${text}\n`);
    // Typed text is checked afterwards, if the core can be had.
    readKey(null, { data: new TextEncoder().encode(text) }).catch((error: unknown) => {
      if (!isDownloadFailure(error)) task.fail(new Error(`the saved file will not work: ${(error as Error).message}`));
    });
  }
}

/** A browser would put the mask's bullets on the clipboard in place of the key. */
function copyUnmasked(event: ClipboardEvent) {
  const { selectionStart, selectionEnd, value } = keyBox;
  if (!keyBox.classList.contains("masked") || selectionStart === selectionEnd) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", value.slice(selectionStart, selectionEnd));
  if (event.type !== "cut") return;
  keyBox.setRangeText("");
  edited();
}

function edited() {
  task.say();
  secretChanged();
}

function onToggle(id: string, show: (shown: boolean) => void) {
  const button = onClick(id, () => {
    const shown = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", String(shown));
    show(shown);
  });
}

/** Makes Enter in a secret's box decrypt if there is a ciphertext, and else encrypt. In the box for the repeat it always encrypts. */
export function submitOnEnter(page: { hasCiphertext: () => boolean; decrypt: () => void; encrypt: () => void }) {
  const boxes: HTMLElement[] = [keyBox, passphraseBox, repeatBox];
  for (const box of boxes) {
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (box !== repeatBox && page.hasCiphertext()) page.decrypt();
      else if (box === passphraseBox && !repeatBox.value) repeatBox.focus();
      else page.encrypt();
    });
  }
}

byId("secret-kind", HTMLElement).addEventListener("change", edited);
for (const box of [keyBox, passphraseBox]) box.addEventListener("input", edited);
keyBox.addEventListener("copy", copyUnmasked);
keyBox.addEventListener("cut", copyUnmasked);
onToggle("key-show", (shown) => keyBox.classList.toggle("masked", !shown));
onToggle("passphrase-show", (shown) => (passphraseBox.type = repeatBox.type = shown ? "text" : "password"));
copyOnClick(byId("key-copy", HTMLButtonElement), () => keyBox.value.trim());
onReturn(secretChanged);
onClick("key-new", makeKey);
onClick("key-save", saveBox);
onClick("key-save-now", saveBox);
onClick("key-save-replaced", () =>
  save(
    "lmcipher-earlier.key",
    replacedAtRisk()
      .map(({ file }) => file)
      .join(""),
  ),
);
takeFiles(byId("key-load", HTMLButtonElement), byId("secret-panel", HTMLElement), load, (error) => task.fail(error));
draw();
