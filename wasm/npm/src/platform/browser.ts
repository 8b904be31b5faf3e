import type { Bytes, Reply } from "../bridge/protocol";
import type { Platform } from "./platform";

/** 0x1f is the first byte of every gzip file, and of none of the unzipped assets. */
const isGzip = (start: Uint8Array | undefined) => start?.[0] === 0x1f;

export const platform: Platform = {
  cores: () => navigator.hardwareConcurrency,

  // Some hosts label a .gz file with Content-Encoding, and then the browser has unzipped it already.
  async read(asset, progress) {
    const response = await fetch(asset.url);
    if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
    const chunks: Bytes[] = [];
    let received = 0;
    for (const reader = response.body.getReader(); ; ) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      received += value.length;
      progress(received / (isGzip(chunks[0]) ? asset.packedBytes : asset.bytes));
    }
    const stream = new Blob(chunks).stream();
    const body = new Response(isGzip(chunks[0]) ? stream.pipeThrough(new DecompressionStream("gzip")) : stream);
    return new Uint8Array(await body.arrayBuffer());
  },
  readAdvice: "check the connection, or reload the page",

  // From a blob, a worker can be replaced without the server, and the package can be on another origin than the page.
  spawner(script) {
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    return (listener) => {
      const worker = new Worker(url);
      worker.onmessage = ({ data }: MessageEvent<Reply>) => listener(data);
      worker.onerror = ({ message }) =>
        listener({ type: "crash", message: message || "a worker could not start; a content policy must allow worker-src blob:" });
      return { post: (request) => worker.postMessage(request), keepAlive: () => undefined, terminate: () => worker.terminate() };
    };
  },

  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};
