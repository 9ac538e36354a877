import { posix } from "node:path";
import type { Program } from "../../analysis/program.js";
import { Code } from "../../review/code.js";
import { quoted } from "../data.js";
import { nearest } from "./plan.js";

/** How a test in a Node project is written, and how it gets at the project's server. */
export class NodeProject {
  readonly runner: "vitest" | "jest" | "node:test";
  readonly isTypeScript: boolean;
  readonly isCommonJs: boolean;
  readonly folder: string;
  readonly manifest: string;

  constructor(
    private readonly program: Program,
    private readonly path: string,
  ) {
    const { folder, text } = nearest(program, path, "package.json");
    this.manifest = text + (program.file("package.json")?.text ?? "");
    this.runner = this.uses("vitest") ? "vitest" : this.uses("jest") ? "jest" : "node:test";
    this.isTypeScript = /\.[cm]?tsx?$/.test(path);
    this.isCommonJs =
      !this.isTypeScript && this.runner !== "vitest" && !/^(?:import|export)\b/m.test(program.file(path)?.text ?? "");
    this.folder = `${folder}test`;
  }

  uses(name: string): boolean {
    return this.manifest.includes(`"${name}":`);
  }

  testPath(stem: readonly string[]): string {
    return `${this.folder}/${stem.join("-")}.test.${this.isTypeScript ? "ts" : (/\.([cm]js)$/.exec(this.path)?.[1] ?? "js")}`;
  }

  /** `names` is `{ a, b }`, or one name for the default export. */
  importing(names: string, specifier: string): string {
    const from = quoted(specifier, "typescript");
    return this.isCommonJs
      ? `const ${names.replace(" as ", ": ")} = require(${from});`
      : `import ${names} from ${from};`;
  }

  /** The import of what a file makes with one of these calls, as `local`. Nothing if loading the file would start it. */
  importOf(path: string, makers: RegExp, local: string): string | undefined {
    const code = Code.of(this.program, path);
    const made = code?.module.main.body.find((each) => {
      const value = each.kind === "assign" ? each.values[0]?.value : undefined;
      return value?.kind === "call" && makers.test(code.textOf(value.callee));
    });
    const name =
      made?.kind === "assign" && made.targets[0] ? code?.textOf(made.targets[0]).match(/^\w+/)?.[0] : undefined;
    if (!code || !name) return undefined;
    const { text } = code.file;
    if (
      new RegExp(`^(?:const \\w+ = )?(?:await )?(?:\\w+\\.listen\\(|${name}\\.connect\\(|main\\(\\))`, "m").test(text)
    )
      return undefined;
    const relative = posix.relative(`/${this.folder}`, `/${path}`).replace(/^(?!\.\.\/)/, "./");
    const specifier = this.isTypeScript
      ? relative.replace(
          /\.([cm]?)tsx?$/,
          /from ["']\.[^"']*\.ts["']/.test(text) ? "$&" : this.runner === "jest" ? "" : ".$1js",
        )
      : relative;
    if (new RegExp(`(?:export default|module\\.exports =) ${name}\\b`).test(text))
      return this.importing(local, specifier);
    const isNamed =
      code.module.exports.has(name) ||
      new RegExp(`module\\.exports = \\{[^}]*\\b${name}\\b|exports\\.${name} =`).test(text);
    return isNamed ? this.importing(`{ ${name === local ? name : `${name} as ${local}`} }`, specifier) : undefined;
  }
}
