// Reading and setting a group of form fields as plain strings, for links and the tab's history.

/** Values by the field's name. A checkbox is "on" or "". */
export type Values = Record<string, string>;

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const isCheckbox = (field: Field): field is HTMLInputElement => field.type === "checkbox";

function valueOf(field: Field): string {
  if (isCheckbox(field)) return field.checked ? "on" : "";
  return field instanceof HTMLTextAreaElement ? field.value : field.value.trim();
}

/** The named fields inside an element. Their values when this is made are their defaults. */
export class Fields {
  readonly all: Field[];
  private readonly defaults: Values;

  constructor(container: HTMLElement) {
    this.all = Array.from(container.querySelectorAll<Field>("[name]"));
    this.defaults = this.values();
  }

  values(): Values {
    return Object.fromEntries(this.all.map((field) => [field.name, valueOf(field)]));
  }

  /** Returns the values that differ from their defaults. */
  changed(): Values {
    return Object.fromEntries(Object.entries(this.values()).filter(([name, value]) => value !== this.defaults[name]));
  }

  /** Sets the named fields, and resets the others. */
  set(wanted: Values) {
    for (const field of this.all) {
      const value = wanted[field.name] ?? this.defaults[field.name] ?? "";
      if (isCheckbox(field)) field.checked = value === "on";
      else field.value = value;
      if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.selectedIndex = 0;
    }
  }
}
