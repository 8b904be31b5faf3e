// What differs between a browser and Node. The module "#platform" is browser.ts or node.ts.
import type { Bytes, Reply, Request } from "../bridge/protocol";

/** A gzipped file of the package, with its size as stored and after unzipping. */
export interface Asset {
  url: URL;
  packedBytes: number;
  bytes: number;
}

/** The outside of a worker. */
export interface Port {
  post(request: Request): void;
  /** Says whether the worker has work that Node's process must not end without. */
  keepAlive(busy: boolean): void;
  terminate(): void;
}

/** Starts a worker, whose failures also come to the listener, as a crash. */
export type Spawn = (listener: (reply: Reply) => void) => Port;

export interface Platform {
  /** How many threads the machine runs at once. */
  cores(): number;
  /** Returns an asset unzipped. It may report the fraction that has arrived. */
  read(asset: Asset, progress: (fraction: number) => void): Promise<Bytes>;
  /** What a user can do when read fails. */
  readAdvice: string;
  /** Returns the function that starts workers from this script. */
  spawner(script: Bytes): Spawn;
  /** Starts a timer that does not keep the process alive, and returns the function that stops it. */
  after(ms: number, action: () => void): () => void;
}
