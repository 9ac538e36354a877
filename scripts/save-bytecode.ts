// The build runs this once. Loading the TypeScript compiler from source is a fifth of a short review.
import { readdirSync, readFileSync } from "node:fs";
import { saveBytecode } from "../src/code-cache.js";
import { lowerTypeScript } from "../src/languages/typescript/module.js";

const SAMPLES = "src/analysis/flow";

for (const name of readdirSync(SAMPLES)) lowerTypeScript(readFileSync(`${SAMPLES}/${name}`, "utf8"), name);
saveBytecode();
