// The controls that the demonstrations share.
import { type Child, h } from "../ui/dom";

export interface Control<T> {
  element: HTMLElement;
  value: T;
}

/** Counts the groups of radio buttons, to give each its own name. */
let groups = 0;

/** A choice among a few, as radio buttons. */
export function choice<T extends string | number>(label: string, options: readonly (readonly [T, string])[], onChange: () => void): Control<T> {
  const name = `choice-${++groups}`;
  const radios = options.map(([value, text], i) => ({ value, text, input: h("input", { type: "radio", name, checked: i === 0, onchange: onChange }) }));
  return {
    element: h(
      "div",
      { class: "field", role: "radiogroup", "aria-label": label },
      label,
      h("div", {}, h("div", { class: "segmented" }, radios.map(({ input, text }) => h("label", {}, input, text)))),
    ),
    get value() {
      return defined(radios.find(({ input }) => input.checked)).value;
    },
    set value(value) {
      for (const radio of radios) radio.input.checked = radio.value === value;
    },
  };
}

/** A choice among many, as a drop-down menu. */
export function menu<T extends string | number>(label: string, options: readonly (readonly [T, string])[], onChange?: () => void): Control<T> {
  const select = h("select", { "aria-label": label, onchange: onChange }, options.map(([, text]) => h("option", {}, text)));
  return {
    element: h("label", { class: "field" }, label, select),
    get value() {
      return defined(options[select.selectedIndex])[0];
    },
    set value(value) {
      select.selectedIndex = options.findIndex(([v]) => v === value);
    },
  };
}

interface Range {
  min: number;
  max: number;
  step?: number;
  value: number;
  format?: (value: number) => string;
}

export function slider(label: string, { format = String, value, ...range }: Range, onInput: () => void) {
  const shown = h("span", { class: "mono", "aria-hidden": "true" });
  const input = h("input", { type: "range", "aria-label": label, ...range });
  const set = (to: number) => {
    input.valueAsNumber = to;
    input.setAttribute("aria-valuetext", (shown.textContent = format(input.valueAsNumber)));
  };
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    onInput();
  });
  set(value);
  return {
    element: h("label", { class: "field slider" }, h("span", {}, label), shown, input),
    input,
    get value() {
      return input.valueAsNumber;
    },
    set value(to) {
      set(to);
    },
  };
}

export function textField(label: string, value: string, onInput?: () => void) {
  const input = h("input", { type: "text", class: "mono", value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", oninput: onInput });
  return { element: h("label", { class: "field grow" }, label, input), input };
}

export const button = (label: string, onclick: () => void, kind = "") => h("button", { type: "button", class: `button ${kind}`, onclick }, label);

export const controls = (...children: Child[]) => h("div", { class: "controls" }, children);

/** A row of controls whose last, a submit button, is also pressed by Enter in a text field. */
export function form(label: string, submit: () => void, ...children: Child[]) {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: "controls", onsubmit }, children, h("button", { class: "button" }, label));
}

/** Calls start once, when the element first enters the middle 70% of the window. */
export function whenSeen(element: Element, start: () => void) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      start();
    },
    { rootMargin: "-15% 0px" },
  );
  observer.observe(element);
}

/** Returns the value, or throws if it is missing. Use it for a look-up that can fail only if the page and its data disagree. */
export function defined<T>(value: T | undefined | null): T {
  if (value === undefined || value === null) throw new Error("the page asked for a value that its data lacks");
  return value;
}

export const randomBelow = (n: number) => Math.floor(Math.random() * n);
