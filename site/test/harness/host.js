// A plain static host on a sub-path. Each has a port of its own, so a browser keeps nothing from one for the next.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { buildSync } from "esbuild";

const prefix = "/some/sub-path/";
const types = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  ".wasm": "application/wasm",
};
const badGateway = { status: 502, headers: {} };

/** Bundles a script for the browser. */
export const bundle = (options) => buildSync({ bundle: true, format: "esm", write: false, ...options }).outputFiles[0].text;

const probe = bundle({ entryPoints: [path.join(import.meta.dirname, "probe.js")], format: "iife" });

/**
 * Starts a host. It reads these of the settings at each request, and adds the request's URL to settings.requests.
 * folder:        the files to serve
 * upstream:      the address of a server to pass requests on to instead, from the root
 * down:          whether to hang up, as if the network were gone
 * intercept:     a function of (file, response) that is awaited first, and may answer for the host
 * serviceWorker: whether to serve the real one. An empty one leaves every request to reach the host
 * workerPrelude: code that each worker runs before its own
 * Its errors are the requests that it refused.
 */
export async function startHost(settings) {
  const errors = [];
  const root = settings.upstream ? "/" : prefix;

  let pages = 0;
  /** Puts the probe into a page, to run before the page's own scripts. Each page that is served gets a new seed. */
  function withProbe(html, workerPrelude = "") {
    const script = `<script src="/probe.js" data-seed="${++pages}" data-worker-prelude="${encodeURIComponent(workerPrelude)}"></script>`;
    return html.toString().replace(/(?=<script|<\/head>)/, script);
  }

  async function fromUpstream(request) {
    const body = request.method === "POST" ? request : undefined;
    const { authorization = "" } = request.headers;
    const answer = await fetch(new URL(request.url, settings.upstream), {
      method: request.method,
      headers: { authorization },
      body,
      duplex: "half",
    });
    const headers = Object.fromEntries([...answer.headers].filter(([name]) => !/^content-(length|encoding)$/.test(name)));
    return { status: answer.status, headers, body: Buffer.from(await answer.arrayBuffer()) };
  }

  function fromFolder(file) {
    const found = file && path.join(settings.folder, file);
    if (!found || !fs.existsSync(found)) return { status: 404, headers: {} };
    return {
      status: 200,
      headers: { "content-type": types[path.extname(file)] ?? "application/octet-stream" },
      body: fs.readFileSync(found),
    };
  }

  let answer = async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    if (pathname === "/probe.js") return response.writeHead(200, { "content-type": types[".js"] }).end(probe);
    // A page of the same origin that is no part of the site.
    if (pathname === "/blank.html")
      return response.writeHead(200, { "content-type": types[".html"] }).end(withProbe("<head></head>"));
    if (pathname === "/favicon.ico") return response.writeHead(204).end(); // browsers ask for it by themselves
    if (settings.down) return response.destroy();
    const file = pathname.startsWith(root) && (pathname.slice(root.length) || "index.html");
    settings.requests.push(request.url);
    response.on("finish", () => response.statusCode >= 400 && errors.push(`${request.url}: status ${response.statusCode}`));
    if (file === "sw.js" && !settings.serviceWorker) return response.writeHead(200, { "content-type": types[".js"] }).end();
    if (file) await settings.intercept?.(file, response);
    if (response.writableEnded) return;
    const { status, headers, body } = settings.upstream ? await fromUpstream(request).catch(() => badGateway) : fromFolder(file);
    response
      .writeHead(status, headers)
      .end(headers["content-type"]?.startsWith("text/html") ? withProbe(body, settings.workerPrelude) : body);
  };
  const server = http.createServer((request, response) => answer(request, response)).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** The port stays taken, so that no later host inherits what the browser stored for this one. */
  function close() {
    answer = (request, response) => response.destroy();
    server.closeAllConnections();
  }
  return { base: `http://127.0.0.1:${server.address().port}${root}`, errors, close };
}
