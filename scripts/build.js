// Bundles each program that Node starts: few files load faster than many, and dynamic imports stay lazy.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

// What every review loads. As packages these are some two hundred files, and most of a short run.
const BUNDLED = [
  "@actions/expressions",
  "@eslint-community/regexpp",
  "commander",
  "diff",
  "fastest-levenshtein",
  "ms",
  "picocolors",
  "picomatch",
  "smol-toml",
  "yaml",
  "zod",
];

const threads = readdirSync("src", { recursive: true }).filter((path) => path.endsWith("-thread.ts"));

// The demo and the benchmarks are built only on request, as NAME=FILE, so that they stay out of the package.
const extras = process.argv.slice(2).map((argument) => argument.split("="));

const common = {
  bundle: true,
  external: [...Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)), "playwright-core"],
  // Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  platform: "node",
  target: "node20",
  sourcemap: "linked",
  sourcesContent: false,
  logLevel: "warning",
};

rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: [
    { in: "src/cli/main.ts", out: "gatehouse" },
    { in: "src/library/index.ts", out: "index" },
    { in: "scripts/save-bytecode.ts", out: "save-bytecode" },
    ...extras.map(([out, file]) => ({ in: file, out })),
    ...threads.map((path) => ({ in: `src/${path}`, out: path.replace(/^.*[\\/]|\.ts$/g, "") })),
  ],
  outdir: "dist",
  splitting: true,
  // Bundled CommonJS needs a `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  format: "esm",
});
await build({
  ...common,
  entryPoints: ["src/library/job-server.ts"],
  outfile: "dist/job-server.cjs",
  format: "cjs",
  define: { "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
  banner: { js: '"use strict";' },
  supported: { "dynamic-import": false },
});

await import("../dist/save-bytecode.js");
for (const file of ["save-bytecode.js", "save-bytecode.js.map"]) rmSync(`dist/${file}`);

// What is cached on disk is used only by the very code that wrote it.
const digest = createHash("sha256").update(JSON.stringify(manifest));
for (const file of readdirSync("dist").sort()) if (/\.c?js$/.test(file)) digest.update(readFileSync(`dist/${file}`));
writeFileSync("dist/build-id", digest.digest("hex"));
