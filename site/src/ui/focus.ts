// Keeps the focus in a keyboard user's sight, even when its control is hidden, disabled or removed.

const root = document.documentElement;

/** The control that the keyboard is on, and then its ancestors, which a removed control no longer knows. */
let place: HTMLElement[] = [];

const isUsable = (element: HTMLElement) => element.offsetHeight > 0 && !element.matches(":disabled");

/** Browsers would send the focus back to the page as a whole. It goes to the nearest part that is still on show. */
function recover() {
  const [control, ...ancestors] = place;
  if (!control || isUsable(control) || (document.activeElement !== control && document.activeElement !== document.body)) return;
  const part = ancestors.find(isUsable);
  if (!part) return;
  if (!part.hasAttribute("tabindex")) {
    part.tabIndex = -1;
    part.addEventListener("blur", () => part.removeAttribute("tabindex"), { once: true });
  }
  part.focus({ preventScroll: true });
}

function notePlace() {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || focused === document.body || !root.hasAttribute("data-keyboard")) return;
  place = [];
  for (let element: HTMLElement | null = focused; element; element = element.parentElement) place.push(element);
}

/** Firefox may leave the control that Tab or an arrow key has reached off screen, or all but off. */
function showFocus({ key, target }: KeyboardEvent) {
  const hasMoved = key === "Tab" || (key.startsWith("Arrow") && target instanceof HTMLInputElement && target.type === "radio");
  if (hasMoved && target instanceof Element && target !== document.body)
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The root element has data-keyboard while the keyboard was used more lately than a pointer. */
export function keepFocus() {
  const onKey = () => {
    root.toggleAttribute("data-keyboard", true);
    notePlace();
  };
  const onPointer = () => {
    root.removeAttribute("data-keyboard");
    place = [];
  };
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("keyup", showFocus);
  addEventListener("pointerdown", onPointer, { capture: true });
  addEventListener("focusin", notePlace);
  new MutationObserver(recover).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled", "class"],
  });
}
