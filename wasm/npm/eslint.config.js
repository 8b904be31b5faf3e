import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["build", "src/bridge/calls.gen.ts"] },
  js.configs.recommended,
  {
    files: ["{src,tools}/**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  // A test's code runs partly in Node and partly in a page.
  { files: ["test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, probe: "readonly" } } },
);
