import js from "@eslint/js";

const globals = ["Buffer", "URL", "URLSearchParams", "fetch", "process"];

export default [js.configs.recommended, { languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) } }];
