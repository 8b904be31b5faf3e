import { fill, h } from "../ui/dom";

/** The most characters that are shown, since a browser takes seconds to lay out megabytes of text. */
export const previewLength = 20_000;

/** Shows the start of a long text. A selection that runs to the end of what is shown copies the rest too. */
export class Preview {
  private text = "";
  private readonly shown = new Text();

  constructor(private readonly element: HTMLElement) {
    addEventListener("copy", (event) => {
      const selection = getSelection();
      if (this.text.length <= previewLength || !selection?.rangeCount || selection.isCollapsed) return;
      const range = selection.getRangeAt(0);
      if (!element.offsetParent || !range.isPointInRange(this.shown, this.shown.length)) return;
      event.preventDefault();
      event.clipboardData?.setData("text/plain", this.text.slice(range.startContainer === this.shown ? range.startOffset : 0));
    });
  }

  show(text: string, note = text.length > previewLength ? "\n… Copy or download it to get the rest." : "") {
    this.text = text;
    this.shown.data = text.slice(0, previewLength);
    fill(this.element, this.shown, note && h("span", { class: "note" }, note));
  }
}
