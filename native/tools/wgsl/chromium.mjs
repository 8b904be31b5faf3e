// Compiles the WGSL files that are named in Chromium, and fails on any complaint. Unlike naga, it
// refuses a barrier that some of a workgroup's threads might not reach, as Direct3D's compiler does.
import { readFileSync } from "node:fs";
import { startBrowser } from "../../../site/test/harness/browsers.js";

/**
 * Runs in the page.
 * @param {[path: string, code: string][]} sources
 * @returns {Promise<string[]>}
 */
async function complaintsAbout(sources) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const complaints = [];
  for (const [path, code] of sources) {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    complaints.push(...messages.map(({ lineNum, type, message }) => `${path}:${lineNum}: ${type}: ${message}`));
  }
  return complaints;
}

const sources = process.argv.slice(2).map((path) => [path, readFileSync(path, "utf8")]);
const { driver, close } = await startBrowser({ webgpu: true }, "chromium");
try {
  await driver.get(new URL(".", import.meta.url).href); // WebGPU needs a secure context, which a blank page is not
  for (const complaint of await driver.executeScript(complaintsAbout, sources)) {
    console.error(complaint);
    process.exitCode = 1;
  }
} finally {
  await close();
}
