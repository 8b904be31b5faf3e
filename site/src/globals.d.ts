// Constants that tools/build.ts fills in, and the kinds of file that it bundles.
declare const MANIFEST: import("./core/protocol").Manifest;
declare const WORKER: import("./core/protocol").Asset;

declare module "go-glue";
declare module "*.css";
