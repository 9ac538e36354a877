import type { Call } from "../../analysis/flow/run.js";
import type { Program } from "../../analysis/program.js";
import type { CallExpr, Entry, Expr, Span } from "../../languages/form.js";
import { Code, keyOf, stringIn } from "../../review/code.js";
import { holdsSyntax } from "../fragments.js";
import { compact, fixedTextOf, isDeclaredText, isHole, pastedText, wordFor } from "../pasted-text.js";
import { inserting, patchOf, replacing, sinkOf, type Edit, type Strategy } from "../patch.js";
import { inBackticks, joined, literal, type Pieces } from "../style.js";
import { driverOf, type Driver } from "./sql-drivers.js";

/** Takes the values out of a query's text, and binds them. */

const BEFORE_NUMBER = /(?:[=<>]|\b(?:limit|offset))\s*$/i;
/** These take a literal, and no placeholder. */
const BEFORE_LITERAL =
  /(?:\b(?:interval|date|timestamp|match|pragma\s[^']*)\s*|\w)$|^\s*(?:create|alter|drop|set|attach|grant|copy)\b/i;

interface Value {
  readonly pieces: Pieces;
  readonly isQuoted: boolean;
}

type Part = string | Value;

/** Nothing if something other than a value is pasted in, such as a column's name. */
function partsOf(code: Code, query: Pieces): Part[] | undefined {
  const parts: Part[] = [];
  let [text, quoted]: [string, (string | Expr)[] | undefined] = ["", undefined];
  const add = (value: Value): void => {
    parts.push(text, value);
    text = "";
  };
  for (const unit of query.flatMap((piece): Pieces => (isHole(piece) ? [piece] : (piece.match(/[^']+|'/g) ?? [])))) {
    if (unit === "'" && quoted?.some(isHole)) {
      if (BEFORE_LITERAL.test(text) || text.endsWith("'")) return undefined;
      add({ pieces: compact(quoted), isQuoted: true });
      quoted = undefined;
    } else if (unit === "'")
      [text, quoted] = quoted
        ? [`${text}'${quoted.filter((each) => typeof each === "string").join("")}'`, undefined]
        : [text, []];
    else if (quoted) quoted.push(unit);
    else if (!isHole(unit)) text += unit;
    else if (BEFORE_NUMBER.test(text) && fixedTextOf(code, unit) === undefined)
      add({ pieces: [unit], isQuoted: false });
    else return undefined;
  }
  const isWhole = (part: Part, index: number, all: readonly Part[]): boolean =>
    typeof part !== "string" || index === 0 || !/^[\w'.]/.test(part) || typeof all[index - 1] === "string";
  return quoted || ![...parts, text].every(isWhole) ? undefined : [...parts, text];
}

export function queryLiteral(code: Code, text: string): string {
  if (!text.includes("\n")) return literal(code, text);
  return code.isPython ? `"""${text.replace(/\\|"(?=""|$)/g, "\\$&")}"""` : `\`${inBackticks(text)}\``;
}

export interface Bound {
  /** Its place among all the query's values, old and new. */
  readonly index: number;
  readonly name: string;
  readonly code: string;
}

/** The values that a list or a call has, with the new ones in their places. */
function merged(code: Code, old: readonly Entry[], values: readonly Bound[]): string[] {
  const all = old.map(({ value }) => code.textOf(value));
  for (const { index, code: text } of values) all.splice(index, 0, text);
  return all;
}

const spanOf = (entries: readonly Entry[], whenEmpty: number): Span => ({
  start: entries[0]?.value.start ?? whenEmpty,
  end: entries.at(-1)?.value.end ?? whenEmpty,
});

const isPlain = (entries: readonly Entry[]): boolean => entries.every(({ key, spread }) => !key && !spread);

export function binding(
  code: Code,
  node: CallExpr,
  takes: Driver["takes"],
  values: readonly Bound[],
): Edit | undefined {
  const [query, next, ...rest] = node.args;
  if (!query) return undefined;
  const after = (text: string): Edit | undefined =>
    /^\s*[,)]/.test(code.textOf({ start: query.value.end, end: node.end }))
      ? inserting(query.value.end, `, ${text}`)
      : undefined;
  const listOf = (items: readonly string[]): string =>
    code.isPython ? `(${items.join(", ")}${items.length === 1 ? "," : ""})` : `[${items.join(", ")}]`;
  const member = code.parentOf(node);
  const chained = member?.kind === "member" ? code.parentOf(member) : undefined;
  if (takes === "bindparams")
    return inserting(node.end, `.bindparams(${values.map((value) => `${value.name}=${value.code}`).join(", ")})`);
  if (takes === "record")
    return next ? undefined : after(`{ ${values.map((value) => `${value.name}: ${value.code}`).join(", ")} }`);
  if (takes === "bind" && keyOf(member) !== "bind")
    return inserting(node.end, `.bind(${merged(code, [], values).join(", ")})`);
  if (takes === "next-call" || takes === "bind")
    return chained?.kind === "call" &&
      /^(?:get|all|run|iterate|bind)$/.test(keyOf(member) ?? "") &&
      isPlain(chained.args) &&
      chained.args.every(({ value }) => value.kind !== "table")
      ? replacing(spanOf(chained.args, chained.end - 1), merged(code, chained.args, values).join(", "))
      : undefined;
  if (takes === "arguments" && next && !next.key)
    return isPlain([next, ...rest])
      ? replacing(spanOf([next, ...rest], 0), merged(code, [next, ...rest], values).join(", "))
      : undefined;
  if (takes === "arguments") return after(merged(code, [], values).join(", "));
  if (!next || next.value.kind === "function") return after(listOf(merged(code, [], values)));
  return !next.key && next.value.kind === "table" && isPlain(next.value.entries)
    ? replacing(next.value, listOf(merged(code, next.value.entries, values)))
    : undefined;
}

/** The call that has the query's text: the library's, or that of the project's helper which hands both arguments on. */
function callWithText(program: Program, call: Call): [Code, CallExpr] | undefined {
  const code = Code.of(program, call.site.file.path);
  const node = code?.callAt(call.site);
  if (!code || !node) return undefined;
  const { params, self } = code.functionAround(node);
  const own = params.filter(({ variable }) => variable !== self);
  const handsOn = [0, 1].every((index) => {
    const value = node.args[index]?.value;
    return value?.kind === "name" && value.variable === own[index]?.variable && !own[index].rest;
  });
  const outer = handsOn && call.stack ? Code.of(program, call.stack.site.file.path) : undefined;
  const outerNode = call.stack && outer?.callAt(call.stack.site);
  return outer && outerNode ? [outer, outerNode] : [code, node];
}

export const boundValues: Strategy = function* (subject) {
  const { program } = subject;
  const call = sinkOf(subject, "injection/sql-injection");
  const driver = call && driverOf(call, program);
  const [code, node] = (call && callWithText(program, call)) ?? [];
  const first = node?.args[0]?.value;
  if (!driver || !code || !node || !first) return;
  const options = first.kind === "table" && !/\bvalues\b\s*[:,}]/.test(code.textOf(first)) ? first.entries : [];
  const pasted = pastedText(
    code,
    options.find(({ key }) => /^(?:sql|text)$/.test(stringIn(key) ?? ""))?.value ?? first,
  );
  const parts = pasted && partsOf(code, pasted.pieces);
  const isBare = parts?.some((part) => typeof part !== "string" && !part.isQuoted) ?? false;
  if (!call || !pasted || !parts || pasted.isShared || holdsSyntax(code, pasted, call, isBare)) return;

  const { mark } = driver;
  const bare = (text: string): string => text.replace(/'[^']*'/g, "");
  const texts = parts.filter((part) => typeof part === "string");
  const numbered = Math.max(0, ...[...bare(texts.join(" ")).matchAll(/\$(\d+)/g)].map(([, number]) => Number(number)));
  const values: Bound[] = [];
  let query = "";
  for (const part of parts) {
    if (typeof part === "string") {
      // With no values, a percent sign was not yet special.
      query += mark === "%s" && node.args.length === 1 ? part.replaceAll("%", "%%") : part;
      continue;
    }
    const hole = part.pieces.find(isHole) as Expr;
    const word = wordFor(code, hole);
    const name =
      values.some((value) => value.name === word) || query.includes(`:${word}`) ? `${word}${values.length}` : word;
    const index = mark === "$" ? numbered + values.length : bare(query.replaceAll("%%", "")).split(mark).length - 1;
    // A driver may expand an object that it is given, so what was text stays text.
    const isText = (each: Expr): boolean => code.isPython || isDeclaredText(code, each);
    const text = joined(code, part.pieces, (each) => code.textOf(each), isText);
    const isCount = !part.isQuoted && !code.isPython && /\b(?:limit|offset)\s*$/i.test(query);
    values.push({ index, name, code: isCount ? `Number(${code.textOf(hole)})` : text });
    query += mark === "$" ? `$${index + 1}` : mark === ":" ? `:${name}` : mark;
  }
  const edit = values.length > 0 && binding(code, node, driver.takes, values);
  if (edit)
    yield patchOf(
      code.file,
      [replacing(pasted.node, queryLiteral(code, query)), edit],
      "Bind the value, so that the database never parses it.",
    );
};
