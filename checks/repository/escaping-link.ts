import type { Tree } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

const MAX_TARGET_BYTES = 4096;
/** Where Linux gives up on a chain of links. */
const MAX_HOPS = 40;
const ABSOLUTE = /^(?:[/\\]|[A-Za-z]:)/;

function targetsIn(tree: Tree): Map<string, string> {
  const links = [...tree.entries].filter(([, { kind }]) => kind === "symlink").map(([path]) => path);
  const targets = links.length > 0 ? tree.read(links, MAX_TARGET_BYTES) : [];
  return new Map(
    links.flatMap((path, index) => {
      const target = targets[index];
      return Buffer.isBuffer(target) ? [[path, target.toString()] as const] : [];
    }),
  );
}

/** Follows a path as the kernel would, since `..` after a link climbs from where the link leads. `.git` is outside too. */
function leavesTree(path: string, targets: ReadonlyMap<string, string>): boolean {
  const reached: string[] = [];
  const pending = path.split("/");
  let hops = 0;
  for (let part = pending.shift(); part !== undefined && hops <= MAX_HOPS; part = pending.shift()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (reached.pop() === undefined) return true;
      continue;
    }
    if (reached.length === 0 && part.toLowerCase() === ".git") return true;
    const target = targets.get([...reached, part].join("/"));
    if (target === undefined) reached.push(part);
    else if (ABSOLUTE.test(target)) return true;
    else {
      hops++;
      pending.unshift(...target.split(/[/\\]/));
    }
  }
  return false;
}

export const escapingLink: Rule = {
  id: "repository/escaping-link",
  category: "path-escape",
  severity: "high",
  title: "A symbolic link leaves the repository",
  invariant: "Every committed link resolves inside the working tree.",
  surfaces: [],
  reference: {
    risk: "A build, a packager or an agent that reads or writes the path reaches a file of the machine instead, such as its keys or Git's own configuration.",
    file: "docs/notes.txt",
    wrong: "{{link ../../.ssh/id_ed25519}}",
    right: "{{link ../README.md}}",
    limits: "It cannot tell whether anything follows the link, and it does not look inside submodules or archives.",
  },
  *checkTree({ tree }) {
    const targets = targetsIn(tree);
    for (const [path, target] of targets) {
      if (!leavesTree(path, targets)) continue;
      yield {
        at: { path, line: 1 },
        identity: [target],
        message: `\`${path}\` is a symbolic link to \`${target}\`, which is outside the working tree.`,
        impact: "Whatever reads or writes this path in a checkout reaches a file of the machine that it runs on.",
        reproduction: `realpath -m ${path}`,
        fix: "Commit the file itself, or point the link at a path inside the repository.",
        regressionTest: "Resolve every tracked link and expect each to stay under the repository's root.",
      };
    }
  },
};
