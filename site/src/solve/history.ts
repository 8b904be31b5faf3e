// The work in progress, kept in the tab's history entry so that Reload and Back do not lose it.
import type { Values } from "./form";
import { fromLink } from "./link";
import type { SavedMaker } from "./maker";
import type { Origin } from "./source";
import type { SavedWorkspace } from "./workspace";

export interface Work {
  text: string;
  options: Values;
  origin?: Origin;
  workspace?: SavedWorkspace;
  maker?: SavedMaker;
}

/** How long to wait before asking again, once the browser has refused to change the history. */
const retryMs = 500;

let retry = 0;

const isRecorded = (work: Work) => JSON.stringify(history.state) === JSON.stringify(work);

/** Records the work at once. A link leaves the address bar when its puzzle has been replaced. */
export function remember(current: () => Work) {
  clearTimeout(retry);
  const work = current();
  if (isRecorded(work)) return;
  try {
    history.replaceState(work, "", fromLink()?.text === work.text ? location.href : location.pathname);
  } catch {
    // Browsers limit how often the history may change. Past the limit some throw, and others do nothing.
  }
  if (!isRecorded(work)) retry = window.setTimeout(() => remember(current), retryMs);
}

export const recalled = () => (history.state as Work | null) ?? undefined;
