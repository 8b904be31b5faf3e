// Making a link to the puzzle, and saying what the link gives away.
import { reveal } from "../ui/banner";
import { byId, fill, h, onClick } from "../ui/dom";
import { copyOnClick } from "../ui/files";
import { findExample } from "./examples";
import { type Shared, toLink } from "./link";
import { ownModelName } from "./options";

const panel = byId("shared", HTMLElement);
const linkBox = byId("link", HTMLInputElement);

export const hideLink = () => (panel.hidden = true);

function describe({ text, options: { hints, cribs, language }, token }: Shared) {
  const readable = [cribs && `the words in the answer (${cribs})`, hints && `the known letters (${hints})`].filter(
    (part) => part,
  );
  return [
    h(
      "p",
      { class: "note" },
      "It holds the puzzle and its options, and opens unsolved. ",
      token &&
        "It also holds the true answer for Hint and Check, scrambled so that it cannot be read at a glance, but not encrypted.",
      !token && !findExample(text) && "Hint and Check will go by the solver's answer.",
      language === ownModelName && " Your own language model is not in it.",
    ),
    readable.length > 0 &&
      h(
        "p",
        { class: "notice" },
        `Anyone can read ${readable.join(" and ")} in the link. To keep that back, clear it under Options and share again.`,
      ),
  ];
}

export function startSharing(current: () => Shared, refuse: (error: unknown) => void) {
  copyOnClick(byId("link-copy", HTMLButtonElement), () => linkBox.value);
  onClick("share", () => {
    try {
      const shared = current();
      if (!shared.text.trim()) throw new Error("there is no puzzle to share");
      linkBox.value = toLink(shared);
      fill(byId("link-note", HTMLElement), describe(shared));
      panel.hidden = false;
      linkBox.focus({ preventScroll: true });
      linkBox.select();
      reveal(panel);
    } catch (error) {
      refuse(error);
    }
  });
}
