import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];
const storage = ["localStorage", "sessionStorage", "indexedDB"];

export default ts.config(
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property, message: "Text stays text: use h()." }))],
      "no-restricted-globals": ["error", ...storage.map((name) => ({ name, message: "The site stores nothing." }))],
    },
  },
  // A test's code runs partly in Node and partly in the page.
  { files: ["test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, probe: "readonly" } } },
);
