// The kinds of file that tools/build.ts bundles.
declare module "*.css";
