import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["build", "dist", ".wrangler"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // The tests run partly in Node and partly in workerd.
  { files: ["test/**"], languageOptions: { globals: { ...globals.node, ...globals.serviceworker } } },
);
