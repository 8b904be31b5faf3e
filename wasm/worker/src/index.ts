// The Worker's entry. It stands in for the one that github.com/syumai/workers
// generates, which starts a Go program for each request: a few of those at once
// would fill an isolate's memory, and each would load and hash the model again.

import { Program, type Settings } from "./program";

let program: Program | undefined;

/** Cloudflare passes on plain HTTP too, unless the domain is set to redirect it. */
function inTheClear({ protocol, hostname }: URL): boolean {
  return protocol !== "https:" && !["localhost", "127.0.0.1", "[::1]"].includes(hostname);
}

export default {
  fetch(request, settings, context) {
    // A browser's preflight request is refused too, so that no page sends its token in the clear.
    if (inTheClear(new URL(request.url))) {
      const headers = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };
      return Response.json({ error: "tls", message: "use https" }, { status: 403, headers });
    }
    if (!program?.canServe(settings)) program = new Program(settings);
    const response = program.serve(request);
    // If the client leaves, the Go side must still finish and free the request's slot.
    context.waitUntil(response);
    return response;
  },
} satisfies ExportedHandler<Settings>;
