// The assets of this build. tools/assets.ts writes the module itself.
import type { Asset } from "../platform/platform";

export const core: Asset;
export const worker: Asset;
/** The models, by their languages' codes. */
export const languages: Record<string, Asset>;
