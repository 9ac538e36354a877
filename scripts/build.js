// Bundles each program that Node starts: few files load faster than many, and dynamic imports stay lazy.
import { readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const threads = readdirSync("src", { recursive: true }).filter((path) => path.endsWith("-thread.ts"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: [
    { in: "src/cli/main.ts", out: "gatehouse" },
    ...threads.map((path) => ({ in: `src/${path}`, out: path.replace(/^.*[\\/]|\.ts$/g, "") })),
  ],
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: "linked",
  sourcesContent: false,
  logLevel: "warning",
});
