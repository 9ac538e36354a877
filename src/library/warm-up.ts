import { rules } from "../../checks/index.js";
import type { Example } from "../../checks/rule.js";
import type { Tree } from "../analysis/tree.js";
import { review } from "../review/review.js";
import { DEFAULT_SETTINGS } from "../settings/settings.js";

/** More examples would only lengthen the build. */
const EVERY = 4;

function treeOf(side: "right" | "wrong"): Tree {
  const filesOf = (example: Example, file: string): [string, string][] =>
    typeof example === "string" ? [[file, example]] : Object.entries(example);
  const files = new Map<string, string>(
    rules
      .filter((_, at) => at % EVERY === 0)
      .flatMap(({ reference }, at) =>
        filesOf(reference[side], reference.file).map(([path, text]) => [`example${at}/${path}`, text] as const),
      ),
  );
  return {
    entries: new Map([...files].map(([path, text]) => [path, { id: text, kind: "file" }])),
    read: (paths) => paths.map((path) => Buffer.from(files.get(path) ?? "")),
  };
}

/** Reviews some of the rules' own examples. V8 compiles a function when it is first called, and the build saves that. */
export async function warmUp(): Promise<void> {
  await review(treeOf("right"), treeOf("wrong"), { settings: DEFAULT_SETTINGS });
}
