import type { Path } from "../../analysis/index.js";
import { sidesOf } from "../../analysis/map/formula.js";
import { scopeOf } from "../../analysis/map/standing.js";
import { isCaller, isStored } from "../../analysis/map/terms.js";
import { fieldKey } from "../../analysis/names.js";
import type { Program } from "../../analysis/program.js";
import type { Site } from "../../analysis/source-file.js";
import type { CallExpr, Entry, Node } from "../../languages/form.js";
import { Code, encloses, keyOf, stringIn } from "../../review/code.js";
import { inserting, patchOf, replacing, type Edit, type Strategy } from "../patch.js";
import { binding, queryLiteral } from "./bound-values.js";
import { modestPeers } from "./peers.js";

/** Adds to a query the filter that keeps its peers to the caller's rows. */

interface Filter {
  readonly column: string;
  /** Ways to spell the caller's value. */
  readonly values: readonly string[];
}

function filterOf(program: Program, { entry, effect }: Path): Filter | undefined {
  const atom = scopeOf(effect)?.atom;
  const [stored, caller] = [atom && sidesOf(atom).find(isStored), atom && sidesOf(atom).find(isCaller)];
  const code = Code.of(program, entry.handler.file.path);
  if (!stored || !caller || !code || stored.row.resource !== effect.resource || atom?.relation !== "==")
    return undefined;
  const sites = [effect.site, ...effect.via, ...(atom.site ? [atom.site] : [])].filter(
    ({ file }) => file === code.file,
  );
  const values = code.nodes.flatMap((node) => {
    if (
      node.kind !== "member" ||
      !encloses(entry.handler, node) ||
      !sites.some((site) => encloses(code.linesOf(site), node))
    )
      return [];
    const text = code.textOf(node);
    if (
      fieldKey(keyOf(node) ?? "") !== (fieldKey(caller.field) || "id") ||
      /\b(?:params|query|body|args|input)\b/.test(text)
    )
      return [];
    const source = code.valueOf(node.object);
    return source?.kind === "call" && source.args.length === 0
      ? [text, `${code.textOf(source)}.${keyOf(node) ?? ""}`]
      : [text];
  });
  // With two candidates, one is some other record's.
  const isPlain = new Set(values.map((value) => value.replace(/^\w+(?:\(\))?\./, ""))).size === 1;
  return isPlain ? { column: stored.field, values } : undefined;
}

const ONE_TABLE =
  /^(\s*(?:select\b(?:(?!\bselect\b|\bjoin\b|\bunion\b).)*?\bfrom\s+\w+|delete\s+from\s+\w+|update\s+\w+\s+set\b(?:(?!\bselect\b).)*?))(?:\s+where\s+((?:(?!\bselect\b).)*?))?(\s+(?:order by|group by|limit|returning)\b.*|\s*;?\s*)$/is;

function inSql(code: Code, node: CallExpr, column: string, value: string): Edit[] | undefined {
  const [query, next] = node.args;
  const text = stringIn(query?.value) ?? "";
  const [, head, where, tail = ""] = ONE_TABLE.exec(text) ?? [];
  const mark = /\?|%s|\$(?=\d)/.exec(text)?.[0] ?? /= (\?|%s|\$(?=\d))/.exec(code.file.text)?.[1];
  if (!query || head === undefined || !mark) return undefined;
  const count = (part: string): number => part.replace(/'[^']*'/g, "").split(mark).length - 1;
  const index = mark === "$" ? new Set(text.match(/\$\d+/g)).size : count(head + (where ?? ""));
  const cased = (word: string): string => (/^\s*[a-z]/.test(text) ? word.toLowerCase() : word);
  const others = where === undefined ? "" : `${/\bor\b/i.test(where) ? `(${where})` : where} ${cased("AND")} `;
  const filtered = `${head} ${cased("WHERE")} ${others}${column} = ${mark === "$" ? `$${index + 1}` : mark}${tail}`;
  const takes =
    keyOf(node.callee) === "prepare" ? "next-call" : next && next.value.kind !== "table" ? "arguments" : "list";
  const edit = binding(code, node, takes, [{ index, name: column, code: value }]);
  return edit && [replacing(query.value, queryLiteral(code, filtered)), edit];
}

/** Beside `id` in `{ where: { id } }` or `filter(id=…)`. */
function inRecord(code: Code, node: Node, column: string, value: string): Edit[] | undefined {
  const entries: readonly Entry[] = node.kind === "table" ? node.entries : node.kind === "call" ? node.args : [];
  const id = entries.find(({ key }) => /^(?:_?id|pk)$/.test(stringIn(key) ?? ""));
  const isWhole = id && /^\s*[,})]/.test(code.textOf({ start: id.value.end, end: node.end }));
  const key = node.kind === "call" ? `${column}=` : `${code.isPython ? JSON.stringify(column) : column}: `;
  return isWhole ? [inserting(id.value.end, `, ${key}${value}`)] : undefined;
}

export const peerFilter: Strategy = function* (subject) {
  const {
    program,
    candidate: { rule, report },
  } = subject;
  const at = report.at as Site;
  const code = rule.id === "access/missing-scope" ? Code.of(program, at.file.path) : undefined;
  if (!code) return;
  const lines = code.linesOf(at);
  for (const peer of modestPeers(subject)) {
    const { column = "", values = [] } = filterOf(program, peer) ?? {};
    for (const value of values) {
      for (const node of code.nodes.filter((each) => encloses(lines, each))) {
        const edits =
          (node.kind === "call" ? inSql(code, node, column, value) : undefined) ?? inRecord(code, node, column, value);
        if (edits)
          yield patchOf(
            code.file,
            edits,
            `Take only the rows whose \`${column}\` is the caller's, as \`${peer.entry.label}\` does.`,
          );
      }
    }
  }
};
