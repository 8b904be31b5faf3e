// What the public functions have in common: the workers that run them, and the options for long work.
import { platform } from "#platform";
import { aFunction, aSignal, wholeFrom } from "./arguments";
import { Core } from "./bridge/core";

export interface AbortOptions {
  /** Aborting rejects the call at once with the signal's reason, and stops its work. */
  signal?: AbortSignal | undefined;
}

export interface WorkOptions<Progress> extends AbortOptions {
  /** Is called now and then. If it throws, the work stops, and the call rejects with what was thrown. */
  onProgress?: ((progress: Progress) => void) | undefined;
  /** The most cores that long work may use. The default is all. The result does not depend on it. */
  threads?: number | undefined;
}

export const abortRules = { signal: aSignal };
export const workRules = { ...abortRules, onProgress: aFunction, threads: wholeFrom(1) };

let shared: Core | undefined;

/** Returns the queue of all public calls. Even on one core it runs two at once, so that one long call holds up no other. */
export const core = () => (shared ??= new Core(Math.max(platform.cores(), 2)));
