import { guardsOf } from "../../analysis/index.js";
import { functionsAround } from "../../analysis/symbols.js";
import type { FunctionExpr, Stmt } from "../../languages/form.js";
import { Code, encloses } from "../../review/code.js";
import type { Subject } from "../../review/options.js";
import { patchOf, type Strategy } from "../patch.js";
import { isRefusal } from "../refusals.js";
import { linesIn, runningFirst, standsAlone } from "../statements.js";
import { modestPeers } from "./peers.js";

/** Copies the statement with which a handler's siblings check their caller. */

/** These name no peer. Only a check of the caller clears them, so any sibling's may be tried. */
const UNCHECKED_CALLER = /^(?:roblox\/(?:unauthorized-remote|missing-rank-check)|mcp\/skipped-gate|house\/.*)$/;

const isCheck = (code: Code, statement: Stmt): boolean =>
  (isRefusal(statement) || statement.kind === "evaluate") && standsAlone(code, statement);

/** The peers' statements that hold their guard, or call the function that does. */
function checksOfPeers(subject: Subject): string[][] {
  const { program, candidate } = subject;
  return modestPeers(subject).flatMap(({ entry, effect }) => {
    const code = Code.of(program, entry.handler.file.path);
    const sites = guardsOf(effect).guards.flatMap(
      ({ shape, atom }) => (shape === candidate.report.deviation?.guard.shape && atom.site) || [],
    );
    const helpers = sites.flatMap((site) =>
      functionsAround(program, site).flatMap(({ name }) => /\w+$/.exec(name) ?? []),
    );
    const holdsGuard = (statement: Stmt): boolean =>
      sites.some((site) => site.file === code?.file && encloses(statement, site)) ||
      helpers.some((name) => code?.textOf(statement).includes(`${name}(`));
    const body = code?.functionAt(entry.handler)?.body ?? [];
    return body.flatMap((each) =>
      code && isCheck(code, each) && holdsGuard(each) && !encloses(each, effect.site) ? [linesIn(code, each)] : [],
    );
  });
}

/** The checks that the file's other functions open with, the commonest first. */
function checksInFile(code: Code, own: FunctionExpr): string[][] {
  const checks = code.nodes.flatMap((node) => {
    if (node.kind !== "function" || node === own || node.depth !== own.depth) return [];
    const body = node.body.filter((each) => standsAlone(code, each)).slice(0, -1);
    const end = body.findIndex((each) => !isCheck(code, each));
    return body.slice(0, end < 0 ? undefined : end).map((each) => linesIn(code, each).join("\n"));
  });
  const countOf = (check: string): number => checks.filter((other) => other === check).length;
  return [...new Set(checks)].sort((a, b) => countOf(b) - countOf(a)).map((check) => check.split("\n"));
}

export const peerCheck: Strategy = function* (subject) {
  const {
    program,
    candidate: { rule, report },
  } = subject;
  if (!report.deviation && !UNCHECKED_CALLER.test(rule.id)) return;
  const handler = report.entries?.[0]?.handler ?? subject.candidate.handler?.site;
  const code = handler && Code.of(program, handler.file.path);
  const own = handler && code?.functionAt(handler);
  if (!code || !own) return;
  const body = own.body.filter((each) => standsAlone(code, each) && !/^[rb]?["']/.test(code.textOf(each)));
  for (const lines of report.deviation ? checksOfPeers(subject) : checksInFile(code, own)) {
    const words = new Set(lines.join("\n").match(/(?<![.\w])\w+/g));
    const declares = (each: Stmt): boolean =>
      each.kind === "assign" &&
      each.targets.some((target) => target.kind === "name" && words.has(target.variable.name));
    // It follows what it reads, and the tests that this is there.
    const from = body.findLastIndex(declares) + 1;
    const place = from === 0 ? (body[0] ?? own.body.at(-1)) : body.slice(from).find((each) => !isRefusal(each));
    const edits = place && runningFirst(code, place, lines);
    if (edits) yield patchOf(code.file, edits, "Make the check that this handler's siblings make.");
  }
};
