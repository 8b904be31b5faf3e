// The messages between a page and the worker that runs the Go core. The other
// side of the worker is wasm/browser/host_js.go.

export type Bytes = Uint8Array<ArrayBuffer>;

/** A file in assets/, with its size as stored and after unzipping. */
export interface Asset {
  url: string;
  packedBytes: number;
  bytes: number;
}

/** The large files of one build of the site. */
export interface Manifest {
  /** A digest of wasm/browser, which the compiled core also holds. */
  version: string;
  core: Asset;
  languages: Record<string, Asset>;
}

/** Arguments, progress and results are JSON text. Bulk bytes travel beside them as data. */
export type Request =
  // base is the URL that those of the assets are relative to.
  { type: "start"; module: WebAssembly.Module; base: string } | { type: "call"; name: string; args: string; data: Bytes };

/** A worker runs one call at a time, so a reply needs no id. */
export type Reply =
  | { type: "loading"; language: string; fraction: number }
  | { type: "progress"; json: string }
  | { type: "result"; json: string; data: Bytes | null }
  | { type: "error"; code: string; message: string }
  // The worker has failed, and must be replaced.
  | { type: "crash"; message: string };
