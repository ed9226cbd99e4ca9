import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default [
  { ignores: ["src/api/schema.d.ts", "test-results"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  // The type checker knows the globals.
  { rules: { "no-undef": "off" } },
  {
    files: ["src/**"],
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": ["error", { additionalHooks: "^(useLoad|usePages)$" }],
    },
  },
];
