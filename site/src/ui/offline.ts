// The page's side of working offline. offline/service-worker.ts has the rest.

/** Fetches again, now through the service worker, each language model that the page asked for before it had one. */
function passOnEarlierModels() {
  const now = performance.now();
  new PerformanceObserver((entries) => {
    for (const { name, startTime } of entries.getEntries()) {
      if (startTime < now && name.endsWith(".ngram.gz")) fetch(name, { cache: "force-cache" }).catch(() => undefined);
    }
  }).observe({ type: "resource", buffered: true });
}

/** Has the browser keep the site's files. It cannot over plain HTTP or where storage is refused, and the site then needs its host. */
export function keepOffline() {
  if (!("serviceWorker" in navigator)) return;
  const { serviceWorker } = navigator;
  if (!serviceWorker.controller) serviceWorker.addEventListener("controllerchange", passOnEarlierModels, { once: true });
  serviceWorker.register("sw.js").catch(() => undefined);
}
