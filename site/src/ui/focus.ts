// Keeps the focus in a keyboard user's sight, even when its control is hidden, disabled, removed or pushed aside.

const root = document.documentElement;

/** The control that the keyboard is on, and then its ancestors, which a removed control no longer knows. */
let place: HTMLElement[] = [];

/** The control that the keyboard has just moved to, and its distance from the page's top. Any other input clears it. */
let reached: { control: Element; offset: number } | undefined;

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
  if (!hasMoved || !(target instanceof Element) || target === document.body) return;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
  reached = { control: target, offset: target.getBoundingClientRect().top + scrollY };
}

/** A result that arrives late, higher up the page, moves all that is below it. Firefox and Safari may not scroll to make up for that. */
function followShift() {
  if (reached?.control !== document.activeElement) return;
  const { top, bottom } = reached.control.getBoundingClientRect();
  const shift = top + scrollY - reached.offset;
  reached.offset += shift;
  // If it was off screen before the shift, the page had scrolled to a result, and stays there.
  const wasInSight = bottom - shift > 0 && top - shift < innerHeight;
  if (Math.abs(shift) >= 1 && wasInSight && (top < 0 || bottom > innerHeight)) scrollBy(0, shift);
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
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, () => (reached = undefined), { capture: true, passive: true });
  new MutationObserver(() => {
    recover();
    followShift();
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled", "class"],
  });
}
