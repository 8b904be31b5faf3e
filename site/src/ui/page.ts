import { keepFocus } from "./focus";
import { keepOffline } from "./offline";

/** Starts what every page does. The site is stored for offline use after the page's own download, so as not to slow that. */
export function startPage(download?: Promise<unknown>) {
  keepFocus();
  void Promise.resolve(download).then(keepOffline);
}
