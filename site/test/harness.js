// All that a test needs to drive the site, in the browser that BROWSER_ENGINE names.
export { browserName } from "./harness/browsers.js";
export * from "./harness/command.js";
export { bundle } from "./harness/host.js";
export { seedRandom } from "./harness/random.js";
export * from "./harness/site.js";
export * from "./harness/steps.js";
