// Builds the package. build.sh runs this in wasm/npm/.
import path from "node:path";
import { parseArgs } from "node:util";
import { buildAssets } from "./assets";
import { pack } from "./pack";

try {
  const { values } = parseArgs({
    options: { from: { type: "string", default: "." }, "keep-core": { type: "boolean", default: false }, pack: { type: "string" } },
  });
  await buildAssets(values["keep-core"]);
  if (values.pack) console.log(`built ${await pack(path.resolve(values.from, values.pack))}`);
} catch (error) {
  console.error(`wasm/npm/build.sh: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
