import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const SHELLS = ["app", "cli", "disk-cache", "github", "git", "library", "mcp", "opinion"];
const IO = ["node:fs", "node:fs/*", "node:child_process", "node:http", "node:https", "node:net"];

/** Imports run one way: shells, report, review, checks, analysis, languages. Only the shells do I/O. */
function mayNotImport(files, layers, lead = "(src/)?", ...more) {
  const patterns = [
    { regex: `^(\\.\\./)+${lead}(${layers.join("|")})/`, message: "Imports run one way: see docs/architecture.md." },
    { group: IO, message: "Only the shells do I/O." },
    ...more,
  ];
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", "fixtures", ".running"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["**/*.js"], languageOptions: { globals: { process: "readonly", console: "readonly" } } },
  {
    files: ["src/**/*.ts", "checks/**/*.ts", "bench/**/*.ts", "demo/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": "error",
    },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  mayNotImport(["src/report/**"], SHELLS),
  mayNotImport(["src/fixes/**", "src/reproduction/**"], [...SHELLS, "report"]),
  mayNotImport(["src/review/**"], [...SHELLS, "report", "fixes", "reproduction"]),
  // `checks/mcp` shares its name with a shell.
  mayNotImport(["checks/**"], [...SHELLS, "report", "review"], "src/", {
    regex: "/src/(?:languages/|analysis/(?!index\\.js$))",
    message: "A rule imports the engine from src/analysis/index.js: see docs/adding-rules.md.",
  }),
  mayNotImport(["src/analysis/**"], [...SHELLS, "report", "review", "checks"]),
  mayNotImport(["src/languages/**"], [...SHELLS, "report", "review", "checks", "analysis"]),
);
