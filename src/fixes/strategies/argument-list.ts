import type { CallExpr, Expr } from "../../languages/form.js";
import { Code, stringIn } from "../../review/code.js";
import { holdsSyntax } from "../fragments.js";
import { exportBeside, moduleIn, type Named } from "../imports.js";
import { fixedTextOf, isDeclaredText, isHole, pastedText, wordFor } from "../pasted-text.js";
import { inserting, patchOf, replacing, sinkOf, type Edit, type Strategy } from "../patch.js";
import { runningFirst, standsAlone } from "../statements.js";
import { declaring, indentUnit, joined, literal, raising, semicolon } from "../style.js";
import { wordsOf, type Word } from "./shell-words.js";

/** Turns a shell's command line into a program and its arguments. */

/** The shell's own commands, and programs that run what they are given. */
const NEEDS_SHELL =
  /^(?:cd|source|\.|export|eval|exec|set|ulimit|umask|command|type|time|start|dir|sudo|su|env|xargs|nohup|timeout|nice|watch|ssh|adb|(?:ba|z|da)?sh|cmd|npx|npm|yarn|pnpm|awk|sed|find)$|=/;
const TAKES_TWO_DASHES =
  /^(?:ping6?|traceroute|grep|rg|tar|ls|cat|head|tail|wc|du|df|stat|file|cp|mv|rm|mkdir|touch|sort|diff|gzip|gunzip|sha\d+sum|md5sum|curl|wget|whois|basename|dirname)$/;
const SEVERAL_WORDS = /\bjoin\(|(?:args|argv|arguments|flags|options|opts|params|cmd|command|files|paths)\W*$/i;

function endOfOptions(before: readonly string[]): string | undefined {
  const [program = "", command = ""] = before;
  if (program === "git") return /^(?:log|show|diff|rev-list)$/.test(command) ? "--end-of-options" : undefined;
  return TAKES_TWO_DASHES.test(program.replace(/.*\//, "")) ? "--" : undefined;
}

const leadOf = ({ pieces: [first] }: Word): string => (typeof first === "string" ? first : "");

interface Arguments {
  readonly words: readonly string[];
  /** Statements that refuse a value which would be read as an option. */
  readonly checks: readonly string[];
}

function argumentsOf(code: Code, words: readonly Word[], isText: (hole: Expr) => boolean): Arguments {
  const leads = words.map(leadOf);
  const open = words.flatMap(({ pieces: [first] }, index) =>
    index > 0 && isHole(first) && fixedTextOf(code, first) === undefined && !leads.slice(0, index).includes("--")
      ? { first, index }
      : [],
  );
  const from = open[0]?.index ?? words.length;
  // The word before may be an option that takes this one as its value.
  const hasOptionsAfter = leads.slice(from - 1).some((lead) => lead.startsWith("-"));
  const marker = open.length > 0 && !hasOptionsAfter ? endOfOptions(leads) : undefined;
  const held = new Map<Expr, string>();
  const spell = (hole: Expr): string => held.get(hole) ?? code.textOf(hole);
  const text = (pieces: Word["pieces"]): string =>
    joined(code, pieces, spell, (hole) => held.has(hole) || isText(hole));
  const checks = (marker ? [] : open).flatMap(({ first }) => {
    const word = wordFor(code, first);
    const name = code.freshName([...held.values()].includes(word) ? `${word}${held.size}` : word);
    const isRepeated = first.kind === "name" || (name !== word && /^[\w.]+$/.test(code.textOf(first)));
    const declaration = isRepeated ? [] : [declaring(code, name, text([first]))];
    if (!isRepeated) held.set(first, name);
    const test = `${text([first])}.${code.isPython ? "startswith" : "startsWith"}(${literal(code, "-")})`;
    return [...declaration, ...raising(code, test, `${word} must not start with a dash`)];
  });
  const spelled = words.map(({ pieces }) => text(pieces));
  return { words: marker ? spelled.toSpliced(from, 0, literal(code, marker)) : spelled, checks };
}

/** The callee with another last name. */
function calling(code: Code, callee: Expr, name: string): Named | undefined {
  if (callee.kind === "member") return { name: `${code.textOf(callee.object)}.${name}`, edits: [] };
  const promisified = code.valueOf(callee);
  const inner =
    promisified?.kind === "call" && /promisify$/.test(code.textOf(promisified.callee)) && promisified.args[0]?.value;
  if (!inner) return exportBeside(code, callee, name);
  const isLastUse =
    callee.kind === "name" &&
    code.readsOf(callee.variable).length === 1 &&
    !code.module.exports.has(callee.variable.name);
  const plain = inner.kind === "member" ? calling(code, inner, name) : exportBeside(code, inner, name, !isLastUse);
  if (!plain) return undefined;
  if (isLastUse) return { name: code.textOf(callee), edits: [...plain.edits, replacing(inner, plain.name)] };
  const own = code.freshName(`${name}Async`);
  const line = `${code.indentAt(promisified)}const ${own} = ${code.textOf(promisified.callee)}(${plain.name})${semicolon(code)}\n`;
  return { name: own, edits: [...plain.edits, inserting(code.linesOf(promisified).end, line)] };
}

const renaming = (callee: Expr, to: Named | undefined, ...rest: Edit[]): Edit[] | undefined =>
  to && [...to.edits, replacing(callee, to.name), ...rest];

function inNode(
  code: Code,
  node: CallExpr,
  name: string,
  line: Expr,
  [program, ...rest]: readonly string[],
): Edit[] | undefined {
  const method = /^child_process\.(exec(?:Sync)?)$/.exec(name)?.[1];
  if (!method || node.args.slice(1).some(({ value }) => /\bshell\b/.test(code.textOf(value)))) return undefined;
  const callee = calling(code, node.callee, method.replace("exec", "execFile"));
  return renaming(node.callee, callee, replacing(line, `${program ?? ""}, [${rest.join(", ")}]`));
}

function inPython(code: Code, node: CallExpr, name: string, line: Expr, words: readonly string[]): Edit[] | undefined {
  const list = `[${words.join(", ")}]`;
  const shell = node.args.findIndex(({ key }) => stringIn(key) === "shell");
  const [previous, option] = [node.args[shell - 1], node.args[shell]];
  if (name.startsWith("subprocess.") && previous && option && !/\bexecutable=/.test(code.textOf(node)))
    return [replacing(line, list), replacing({ start: previous.value.end, end: option.value.end }, "")];
  if (name.endsWith(".create_subprocess_shell"))
    return renaming(
      node.callee,
      calling(code, node.callee, "create_subprocess_exec"),
      replacing(line, words.join(", ")),
    );
  const { name: module, edits = [] } = moduleIn(code, "subprocess") ?? {};
  const output = `stdout=${module}.PIPE, stderr=${module}.STDOUT, text=True`;
  const [indent, unit] = [code.indentAt(node), indentUnit(code)];
  const captured = [list, output].map((each) => `\n${indent}${unit}${each},`).join("");
  const call = {
    "os.system": `${module}.call(${list})`,
    "subprocess.getoutput": `${module}.run(${captured}\n${indent}).stdout.removesuffix(${literal(code, "\n")})`,
  }[name];
  return module && call ? [...edits, replacing(node, call)] : undefined;
}

export const argumentList: Strategy = function* (subject) {
  const call = sinkOf(subject, "injection/shell-command");
  const flow = subject.candidate.report.exposure?.flow;
  const code = call && Code.of(subject.program, call.site.file.path);
  const node = call && code?.callAt(call.site);
  const line = node?.args[0]?.value;
  if (!call || !code || !node || !line) return;
  const pasted = pastedText(code, line);
  const words = pasted && wordsOf(pasted.pieces);
  const [first] = words ?? [];
  if (!pasted || !words || !first || !pasted.through.every((each) => standsAlone(code, each))) return;
  const [name = ""] = first.pieces.map((piece) => (isHole(piece) ? fixedTextOf(code, piece) : piece));
  if (name === "" || first.pieces.length > 1 || NEEDS_SHELL.test(name.replace(/.*\//, ""))) return;
  const bare = words.flatMap(({ unquoted }) => unquoted);
  if (bare.some((hole) => SEVERAL_WORDS.test(code.textOf(hole))) || holdsSyntax(code, pasted, call, bare.length > 0))
    return;

  const isLone = pasted.pieces.filter(isHole).length === 1;
  const isText = (hole: Expr): boolean => isDeclaredText(code, hole) || (isLone && flow?.proofs.has("string") === true);
  const { words: spelled, checks } = argumentsOf(code, words, isText);
  // `exec` reports to a callback, so its caller is not ready for a throw.
  const hasCallback =
    !code.isPython && node.args.length > 1 && node.args.at(-1)?.value.kind !== "table" && !call.name.endsWith("Sync");
  if (hasCallback && checks.length > 0) return;
  const edits = (code.isPython ? inPython : inNode)(code, node, call.name, line, spelled);
  const gone = (pasted.isShared ? [] : pasted.through).map((each) => replacing(code.linesOf(each), ""));
  const all = edits && runningFirst(code, node, checks, [...edits, ...gone]);
  if (all)
    yield patchOf(
      code.file,
      all,
      "Start the program without a shell, with each value as one argument that cannot be an option.",
    );
};
