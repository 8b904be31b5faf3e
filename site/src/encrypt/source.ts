import type { Bytes } from "lmcipher/bridge";
import { byId, fill, h } from "../ui/dom";
import { readFile, takeFiles } from "../ui/files";
import { size } from "../ui/format";
import type { Task } from "../ui/task";

export interface Attachment {
  name: string;
  data: Bytes;
}

/** An input that is either typed text or a file's exact bytes. Its elements have ids that start with its name. */
export class Source {
  private file: Attachment | undefined;
  private readonly box: HTMLTextAreaElement;
  private readonly fileRow: HTMLElement;

  constructor(
    name: string,
    /** In bytes. */
    private readonly limit: number,
    /** Shows the error if a file is refused. */
    task: Task,
    /** Called when the user changes the input, which makes any result stale. */
    private readonly changed: () => void,
  ) {
    this.box = byId(name, HTMLTextAreaElement);
    this.fileRow = byId(`${name}-file`, HTMLElement);
    this.box.addEventListener("input", changed);
    const refuse = (error: unknown) => task.fail(error);
    const take = (file: File) =>
      void readFile(file, limit).then((data) => {
        this.set({ name: file.name, data });
        changed();
      }, refuse);
    takeFiles(byId(`${name}-choose`, HTMLButtonElement), byId(`${name}-zone`, HTMLElement), take, refuse);
  }

  get fileName() {
    return this.file?.name;
  }

  /** An empty file counts as input, and an empty box does not. */
  get isEmpty() {
    return !this.file && !this.box.value;
  }

  bytes(): Bytes {
    const data = this.file?.data ?? new TextEncoder().encode(this.box.value);
    if (data.length > this.limit)
      throw new Error(`the text is over this page's limit of ${size(this.limit)}; the command line takes more`);
    return data;
  }

  set(input: string | Attachment) {
    if (typeof input === "string") this.box.value = input;
    const file = (this.file = typeof input === "string" ? undefined : input);
    this.box.hidden = file !== undefined;
    this.fileRow.hidden = file === undefined;
    fill(
      this.fileRow,
      file && [
        h("span", {}, h("b", {}, file.name), " ", h("span", { class: "note" }, size(file.data.length))),
        h("button", { type: "button", class: "button small", onclick: () => this.removeFile() }, "Remove"),
      ],
    );
  }

  private removeFile() {
    this.set(this.box.value);
    this.changed();
    this.box.focus();
  }
}
