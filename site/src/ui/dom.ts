// Building elements. Strings always become text, never markup.

export type Child = Node | string | number | false | null | undefined | Child[];

/** Attributes. True sets one with no value, false leaves it out, and a function under "onclick" and the like listens. */
export type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

function flatten(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    if (child === false || child === null || child === undefined) return [];
    return typeof child === "number" ? String(child) : child;
  });
}

function populate<E extends HTMLElement | SVGElement>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    // The content security policy refuses the attribute, but not the property.
    else if (name === "style") element.style.cssText = String(value ?? "");
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/** Creates an HTML element, as in h("p", { class: "note" }, "text"). */
export function h<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return populate(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children. */
export function fill(parent: Element, ...children: Child[]) {
  parent.replaceChildren();
  for (const node of flatten(children)) parent.append(node);
}

/** Returns the element with this id, which must be of this class. */
export function byId<E extends Element>(id: string, kind: new () => E): E {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} with the id ${id}`);
  return element;
}

export function onClick(id: string, listener: () => unknown): HTMLButtonElement {
  const button = byId(id, HTMLButtonElement);
  button.addEventListener("click", () => void listener());
  return button;
}

/** Calls the listener when Back or Forward brings the page back alive. WebKit has then reset the fields that have autocomplete off. */
export function onReturn(listener: () => unknown) {
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) setTimeout(listener); // the reset of a text box is itself queued
  });
}

/** Returns the value of the checked radio button of a group. */
export const chosen = (name: string) => document.querySelector<HTMLInputElement>(`input[name="${name}"]:checked`)?.value ?? "";

/** Checks the radio button of a group that has this value. */
export function choose(name: string, value: string) {
  for (const radio of document.querySelectorAll<HTMLInputElement>(`input[name="${name}"]`)) radio.checked = radio.value === value;
}
