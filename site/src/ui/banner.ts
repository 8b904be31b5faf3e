// Keeps progress and messages on screen when their place on the page is not.
import { h } from "./dom";
import { reducedMotion } from "./media";

/** Scrolls as little as will bring an element on screen. Use it for a result that the user has just asked for. */
export function reveal(element: Element) {
  element.scrollIntoView({ block: "nearest", behavior: reducedMotion() ? "auto" : "smooth" });
}

/** A message counts as on screen when this many pixels of it are, which is about two lines. */
const readablePx = 48;

function isOnScreen(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0) >= Math.min(height, readablePx) - 1;
}

/** Reveals an element if the user can see its start, and so has not moved on to another part of the page. */
export function revealIfWatched(element: Element) {
  const { top } = element.getBoundingClientRect();
  if (top >= 0 && top <= innerHeight) reveal(element);
}

/** The banners that have something to show, oldest first. Only the newest that is off screen floats. */
const active = new Set<Banner>();

function placeAll() {
  let floating: Banner | undefined;
  for (const banner of active) {
    if (!isOnScreen(banner.host)) floating = banner;
    else if (banner.until === "seen") banner.hide();
  }
  for (const banner of active) banner.float(banner === floating);
}

addEventListener("scroll", placeAll, { passive: true });
addEventListener("resize", placeAll);
addEventListener("pointerdown", ({ target }) => {
  for (const banner of active) if (banner.until === "seen" && !banner.host.contains(target as Node)) banner.hide();
});

/** Puts content in a host element, and floats it at the top of the window while the host is off screen. */
export class Banner {
  until: "seen" | "hidden" = "seen";
  private readonly body: HTMLElement;

  constructor(
    readonly host: HTMLElement,
    ...content: HTMLElement[]
  ) {
    const button = (kind: string, label: string, onclick: () => void) =>
      h("button", { type: "button", class: `button small banner-${kind}`, "aria-label": label, onclick });
    this.body = h(
      "div",
      { class: "banner" },
      h("div", {}, content),
      button("go", "Go there", () => host.scrollIntoView({ block: "center" })),
      button("close", "Close", () => this.hide()),
    );
    host.replaceChildren(this.body);
  }

  get floating() {
    return this.body.classList.contains("floating");
  }

  /**
   * Call it when the content has changed. "seen" suits a message: it stops floating once the user has
   * scrolled to it or clicked elsewhere. "hidden" suits progress: it follows the user until hide is called.
   */
  show(until: "seen" | "hidden" = "seen") {
    this.until = until;
    // The host is measured again. If its height changed only when the user pressed elsewhere,
    // the page would move under the pointer, and that click would miss.
    this.float(false);
    active.delete(this);
    active.add(this);
    placeAll();
  }

  /** Leaves the content in its place on the page. */
  hide() {
    active.delete(this);
    this.float(false);
  }

  float(floating: boolean) {
    if (floating === this.floating) return;
    // The host keeps its height, so that the page does not jump.
    this.host.style.minHeight = floating ? `${this.host.offsetHeight}px` : "";
    this.body.classList.toggle("floating", floating);
  }
}
