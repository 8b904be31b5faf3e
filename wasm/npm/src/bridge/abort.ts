const actions = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls action when the signal is aborted, until the function that it returns is called.
 * All actions share one listener, since Node warns of a leak when a signal has more than ten.
 */
export function onAbort(signal: AbortSignal, action: () => void): () => void {
  const all = actions.get(signal) ?? new Set();
  if (!actions.has(signal)) signal.addEventListener("abort", () => all.forEach((act) => act()));
  actions.set(signal, all.add(action));
  return () => all.delete(action);
}
