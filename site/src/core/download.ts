import type { Asset, Bytes } from "./protocol";

export class DownloadError extends Error {}

/** 0x1f is the first byte of every gzip file, and of none of the unzipped assets. */
const isGzip = (start: Uint8Array | undefined) => start?.[0] === 0x1f;

/**
 * Fetches and unzips an asset. Some hosts label a .gz file with
 * Content-Encoding, and then the browser has unzipped it already.
 */
export async function download(asset: Asset, base: string, progress?: (fraction: number) => void): Promise<Bytes> {
  try {
    const response = await fetch(new URL(asset.url, base));
    if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
    const chunks: Bytes[] = [];
    let received = 0;
    for (const reader = response.body.getReader(); ;) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      received += value.length;
      // 1 means finished, so it is kept for after the unzipping.
      progress?.(Math.min(received / (isGzip(chunks[0]) ? asset.packedBytes : asset.bytes), 0.99));
    }
    const stream = new Blob(chunks).stream();
    const body = new Response(isGzip(chunks[0]) ? stream.pipeThrough(new DecompressionStream("gzip")) : stream);
    const bytes = new Uint8Array(await body.arrayBuffer());
    if (bytes.length !== asset.bytes) throw new Error(`it has ${bytes.length} bytes, not ${asset.bytes}`);
    return bytes;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new DownloadError(`could not load ${asset.url} (${cause}); check the connection, or reload the page`, { cause: error });
  } finally {
    progress?.(1);
  }
}
