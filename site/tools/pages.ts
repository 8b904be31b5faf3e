// The pages. Each is src/NAME/page.html inside src/layout.html, run by src/NAME/main.ts.
import fs from "node:fs";

export interface Page {
  name: string;
  file: string;
  /** The text of its link in the header. The home page's link is the logo. */
  link?: string;
  title: string;
  description: string;
}

export const pages: Page[] = [
  {
    name: "home",
    file: "index.html",
    title: "lmcipher: make and break ciphers with language models",
    description: "Break classical ciphers, repair a PDF's garbled text, and encrypt by making a language model memorise a message. It all runs in your browser.",
  },
  {
    name: "solve",
    file: "solve.html",
    link: "Solve",
    title: "Solve a cryptogram · lmcipher",
    description: "Names and breaks classical ciphers in six languages, with hints and worksheets, and repairs a PDF's garbled text.",
  },
  {
    name: "encrypt",
    file: "encrypt.html",
    link: "Encrypt",
    title: "Encrypt and decrypt · lmcipher",
    description: "Watch a language model memorise your message. Keys and messages never leave the page.",
  },
  {
    name: "learn",
    file: "learn.html",
    link: "Learn",
    title: "Learn · lmcipher",
    description: "A guided read on keys, ciphers and language models, with live demonstrations.",
  },
];

export function render(page: Page, script: string, style: string): string {
  const links = pages.map((p) => (p.link ? `<a href="${p.file}"${p === page ? ' aria-current="page"' : ""}>${p.link}</a>` : ""));
  const slots: Record<string, string | undefined> = {
    ...page,
    script,
    style,
    links: links.join(""),
    body: fs.readFileSync(`src/${page.name}/page.html`, "utf8"),
  };
  return fs.readFileSync("src/layout.html", "utf8").replace(/\{\{(\w+)\}\}/g, (_, slot: string) => {
    const text = slots[slot];
    if (text === undefined) throw new Error(`layout.html has an unknown slot, ${slot}`);
    return text;
  });
}
