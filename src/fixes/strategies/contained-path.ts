import type { CallExpr, Expr } from "../../languages/form.js";
import { Code } from "../../review/code.js";
import { moduleIn } from "../imports.js";
import { fixedTextOf, isHole, pastedText } from "../pasted-text.js";
import { inserting, patchOf, replacing, sinkOf, type Patch, type Strategy } from "../patch.js";
import { runningFirst } from "../statements.js";
import { declaring, literal, raising } from "../style.js";

/** Keeps a path under the folder that it is joined to. */

const SAYS = "Resolve the path through its links, and refuse it unless it is under the root.";

interface Joining {
  readonly node: Expr;
  /** The folder's code. */
  readonly root: string;
  /** What is joined to it, if that is one value. */
  readonly name?: Expr;
}

/** `join(ROOT, name)`, `ROOT / name` or `"/root/" + name`, where the root does not come from the request. */
function joiningIn(code: Code, use: Expr): Joining | undefined {
  const node = code.valueOf(use) ?? use;
  const isFixed = (root: Expr): boolean => code.namesIn(root).every(({ variable }) => variable.depth === 0);
  const isJoin = node.kind === "call" && /(?:^|\.)(?:join|resolve)$/.test(code.textOf(node.callee));
  const parts = isJoin
    ? node.args.map(({ value }) => value)
    : node.kind === "operation" && node.operator === "/"
      ? node.operands
      : [];
  const [root, name] = parts;
  if (root && name) return parts.length === 2 && isFixed(root) ? { node, root: code.textOf(root), name } : undefined;
  const [first, second, third, ...rest] = pastedText(code, node)?.pieces ?? [];
  if (typeof first === "string" && /.\/$/.test(first))
    return {
      node,
      root: literal(code, first.slice(0, -1)),
      name: isHole(second) && third === undefined ? second : undefined,
    };
  const isRoot = isHole(first) && second === "/" && (isFixed(first) || fixedTextOf(code, first) !== undefined);
  return isRoot
    ? { node, root: code.textOf(first), name: isHole(third) && rest.length === 0 ? third : undefined }
    : undefined;
}

/** The file's own functions that take a name, know this root and can refuse. */
function* withHelper(code: Code, { node, root, name }: Joining): Generator<Patch> {
  for (const statement of name ? code.module.main.body : []) {
    const helper = statement.kind === "assign" ? statement.values[0]?.value : undefined;
    if (helper?.kind !== "function" || helper.params.length !== 1 || code.around(node).includes(helper)) continue;
    const text = code.textOf(helper);
    const givesPath = /\breturn\s+\w+;?\s*\}?\s*$/.test(text) && !/\b(?:read|write|open|unlink|rm)\w*\(/.test(text);
    if (!name || !givesPath || !text.includes(root) || !/\b(?:throw|raise)\b/.test(text)) continue;
    if (helper.async && !code.functionAround(node).async) continue;
    const call = `${helper.async ? "await " : ""}${helper.name}(${code.textOf(name)})`;
    const isBare = code.parentOf(node)?.kind !== "member" || !helper.async;
    yield patchOf(
      code.file,
      [replacing(node, isBare ? call : `(${call})`)],
      `Get the path from \`${helper.name}\`, which keeps it under the root.`,
    );
  }
}

function* inPython(code: Code, sink: CallExpr, use: Expr, { node, root }: Joining): Generator<Patch> {
  const isPath = node.kind === "operation" && node.operator === "/";
  const os = isPath ? { name: "", edits: [] } : moduleIn(code, "os");
  if (!os) return;
  const [target, text] = [code.freshName("target"), code.textOf(use)];
  const real = `${os.name}.path.realpath`;
  const lines = [
    declaring(code, target, isPath ? `${use === node ? `(${text})` : text}.resolve()` : `${real}(${text})`),
    ...raising(
      code,
      isPath
        ? `not ${target}.is_relative_to(${root}.resolve())`
        : `not ${target}.startswith(${real}(${root}) + ${os.name}.sep)`,
      "the path leaves its folder",
    ),
  ];
  const isBracketed =
    code.textOf({ start: use.start - 1, end: use.end + 2 }) === `(${text}).` && sink.start === use.start - 1;
  const at = isBracketed ? { start: use.start - 1, end: use.end + 1 } : use;
  const edits = runningFirst(code, sink, lines, [...os.edits, replacing(at, target)]);
  if (edits) yield patchOf(code.file, edits, SAYS);
}

function* inNode(code: Code, sink: CallExpr, use: Expr, { root }: Joining): Generator<Patch> {
  const path = moduleIn(code, "path");
  const fs = moduleIn(code, "fs");
  if (!path || !fs) return;
  const [target, real] = [code.freshName("target"), `${fs.name}.realpathSync`];
  const lines = [
    declaring(code, target, `${real}(${code.textOf(use)})`),
    ...raising(code, `!${target}.startsWith(${real}(${root}) + ${path.name}.sep)`, "the path leaves its folder"),
  ];
  const imports = [...fs.edits, ...path.edits].map(({ start, text }) => inserting(start, text));
  const edits = runningFirst(code, sink, lines, [...imports, replacing(use, target)]);
  if (edits) yield patchOf(code.file, edits, SAYS);
}

export const containedPath: Strategy = function* (subject) {
  const { program } = subject;
  const call = sinkOf(subject, "injection/path-escape");
  const code = call && Code.of(program, call.site.file.path);
  const sink = call && code?.callAt(call.site);
  if (!call || !code || !sink) return;
  const use = [sink.callee.kind === "member" ? sink.callee.object : undefined, sink.args[0]?.value].find(
    (each) => each && joiningIn(code, each),
  );
  const joining = use && joiningIn(code, use);
  if (!use || !joining) return;
  yield* withHelper(code, joining);
  // To delete or move what a link leads to is not to delete or move the link.
  if (/^(?:rm|unlink|remove|rename|replace|move)/.test(call.method)) return;
  if (code.isPython) yield* inPython(code, sink, use, joining);
  // Node resolves only what exists, and a call with a callback is not expected to throw.
  else if (/^fs\.read\w+Sync$|^fs[./]promises\.read/.test(call.name)) yield* inNode(code, sink, use, joining);
};
