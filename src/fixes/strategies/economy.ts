import type { Program } from "../../analysis/program.js";
import type { Site } from "../../analysis/source-file.js";
import { functionsAround } from "../../analysis/symbols.js";
import type { Expr, MemberExpr, Node, Stmt } from "../../languages/form.js";
import { Code, encloses, stringIn } from "../../review/code.js";
import type { Subject } from "../../review/options.js";
import { wordFor } from "../pasted-text.js";
import { inserting, patchOf, replacing, type Patch, type Strategy } from "../patch.js";
import { isRefusal, negated, refusing } from "../refusals.js";
import { blockOf, indented, linesIn, runningFirst, standsAlone, statementOf } from "../statements.js";
import { semicolon } from "../style.js";

/** Fixes for a game's remotes: test the balance, heed the payment, grant last, set the mark, refuse a negative amount. */

function statementAt(program: Program, at: Site | undefined): [Code, Stmt] | [] {
  const code = at ? Code.of(program, at.file.path) : undefined;
  const node = at ? code?.nodeAt(at) : undefined;
  const statement = code && node && statementOf(code, node);
  return statement && standsAlone(code, statement) ? [code, statement] : [];
}

const isDeclaration = (code: Code, statement: Stmt): boolean =>
  /^\s*(?:local|const|let)\b/.test(code.textOf(code.linesOf(statement)));

/** The places that the rule gave as evidence, or passed on the way. */
const stepsOf = ({ candidate }: Subject): Site[] =>
  candidate.report.trace?.flatMap(({ at }) => ("file" in at ? at : [])) ?? [];

/** `held - amount` in a statement, or in a variable that it reads. */
function subtractionIn(code: Code, statement: Stmt): { at: Stmt; held: string; amount: Expr } | undefined {
  const sources = [statement, ...code.namesIn(statement).flatMap((name) => code.valueOf(name) ?? [])];
  const found = sources.flatMap((source) =>
    code.nodes.filter((node) => node.kind === "operation" && node.operator === "-" && encloses(source, node)),
  )[0];
  const [left, amount] = found?.kind === "operation" ? found.operands : [];
  const at = found && statementOf(code, found);
  if (!at || !left || !amount) return undefined;
  const held = left.kind === "logical" ? `(${code.textOf(left)})` : code.textOf(left);
  const isRepeatable = !code.nodes.some(
    (node) => node.kind === "call" && encloses(found, node) && !/^math\.|Attribute$/i.test(code.textOf(node.callee)),
  );
  return isRepeatable && left.kind !== "operation" ? { at, held, amount } : undefined;
}

function* balanceTest(subject: Subject): Generator<Patch> {
  const [code, take] = statementAt(subject.program, stepsOf(subject).at(-1));
  const found = code && take && subtractionIn(code, take);
  if (!code || !found) return;
  const { at, held, amount } = found;
  const price =
    amount.kind === "logical" || amount.kind === "conditional" ? `(${code.textOf(amount)})` : code.textOf(amount);
  const earlier = blockOf(code, at).filter(({ start }) => start < at.start);
  const isChange = (each: Stmt): boolean =>
    (each.kind === "assign" || each.kind === "evaluate") &&
    !isDeclaration(code, each) &&
    !code.textOf(each).includes(held);
  const firstChange = earlier[earlier.findLastIndex((each) => !isChange(each)) + 1];
  for (const place of new Set([firstChange ?? at, at])) {
    const edits = runningFirst(code, place, refusing(code, at, `${held} < ${price}`, "Not enough"));
    if (edits)
      yield patchOf(code.file, edits, `Refuse, before anything changes, unless \`${held}\` covers \`${price}\`.`);
  }
}

/** The grant, and each call that leads to it. */
const atEachStep =
  (fix: (code: Code, grant: Stmt, subject: Subject) => Iterable<Patch>): Strategy =>
  (subject) =>
    stepsOf(subject).flatMap((site) => {
      const [code, grant] = site.end > site.start ? statementAt(subject.program, site) : [];
      return code && grant && !isRefusal(grant) ? [...fix(code, grant, subject)] : [];
    });

function* heededPayment(code: Code, grant: Stmt, subject: Subject): Generator<Patch> {
  const testers = stepsOf(subject).flatMap(
    (site) => functionsAround(subject.program, site).at(-1)?.name.match(/\w+$/) ?? [],
  );
  for (const spend of blockOf(code, grant)) {
    if (spend.kind !== "evaluate" || spend.value.kind !== "call" || spend.start >= grant.start) continue;
    if (!testers.includes(wordFor(code, spend.value.callee)) || !standsAlone(code, spend)) continue;
    const lines = refusing(code, spend, negated(code, code.textOf(spend)), "Not enough");
    yield patchOf(
      code.file,
      [replacing(code.linesOf(spend), indented(lines, code.indentAt(spend)))],
      "Stop when the payment is refused.",
    );
  }
}

function* laterGrant(code: Code, grant: Stmt): Generator<Patch> {
  if (isDeclaration(code, grant) || (grant.kind !== "assign" && grant.kind !== "evaluate")) return;
  const decides = (node: Node): boolean => isRefusal(node) || (node.kind === "operation" && node.operator === "-");
  const later = blockOf(code, grant).filter(({ start, kind }) => start >= grant.end && kind !== "exit");
  const last = later.findLast((each) => code.nodes.some((node) => encloses(each, node) && decides(node)));
  const target = grant.kind === "assign" && grant.targets[0] ? code.textOf(grant.targets[0]) : undefined;
  // What is passed over must not depend on the grant.
  if (!last || (target && code.textOf({ start: grant.end, end: last.end }).includes(target))) return;
  const moved = inserting(code.linesOf(last).end, indented(linesIn(code, grant), code.indentAt(grant)));
  yield patchOf(code.file, [replacing(code.linesOf(grant), ""), moved], "Grant only after every test has passed.");
}

function* rewardMark(code: Code, grant: Stmt, subject: Subject): Generator<Patch> {
  const isKeyed = (node: Node): node is MemberExpr => node.kind === "member" && stringIn(node.key) === undefined;
  const alternatives = (test: Expr): Expr[] =>
    test.kind === "logical" && test.operator === "or" ? [test.left, test.right].flatMap(alternatives) : [test];
  const block = blockOf(code, grant);
  const refusals = block.filter(isRefusal).filter(({ end }) => end <= grant.start);
  const isEvidence = (node: Node): boolean =>
    stepsOf(subject).some(
      (site) => site.file === code.file && site.end > site.start && (encloses(node, site) || encloses(site, node)),
    );
  const next = block.find(({ start }) => start >= (refusals.at(-1)?.end ?? Infinity));
  for (const mark of refusals
    .flatMap(({ test }) => alternatives(test))
    .filter(isKeyed)
    .filter(isEvidence)) {
    const [set] = block
      .flatMap((each) => (each.kind === "assign" ? each.targets.filter(isKeyed) : []))
      .filter(({ object }) => code.textOf(object) === code.textOf(mark.object));
    const edits = set
      ? [replacing(mark.key, code.textOf(set.key))]
      : next && runningFirst(code, next, [`${code.textOf(mark)} = true${semicolon(code)}`]);
    if (edits)
      yield patchOf(
        code.file,
        edits,
        set
          ? "Test the mark under the key that it is set under."
          : "Set the mark that is tested, before the reward is given.",
      );
  }
}

/** Where the lookup fails, the function that made it answers yes. */
function* closedFailure(subject: Subject): Generator<Patch> {
  for (const site of stepsOf(subject).slice(1, -1)) {
    const [code, form] = [Code.of(subject.program, site.file.path), functionsAround(subject.program, site).at(-1)];
    const yeses = code?.nodes.filter(
      (node) =>
        node.kind === "constant" &&
        node.value === true &&
        code.parentOf(node)?.kind === "exit" &&
        code.functionAround(node) === form,
    );
    for (const yes of code && yeses ? yeses.toReversed() : [])
      yield patchOf(site.file, [replacing(yes, "false")], "Refuse when the lookup fails.");
  }
}

/** An upper limit or a list of what is allowed is the designer's to choose, so only a sign is tested. */
function* signTest({ program, candidate: { report, handler } }: Subject): Generator<Patch> {
  const code = handler && Code.of(program, handler.site.file.path);
  // A price that the client names is wrong whatever its sign.
  const name = /price|cost|fee/i.test(report.unsignedAmount ?? "") ? undefined : report.unsignedAmount;
  const first = handler?.form.body.find((each) => code && standsAlone(code, each));
  if (!code || !first || !name || !handler.form.params.some(({ variable }) => variable.name === name)) return;
  const test =
    code.module.language === "luau"
      ? `typeof(${name}) ~= "number" or not (${name} >= 0)`
      : `typeOf(${name}) !== "number" || !(${name} >= 0)`;
  const edits = runningFirst(code, first, refusing(code, first, test, "Invalid amount"));
  if (edits) yield patchOf(code.file, edits, `Refuse \`${name}\` unless it is a number, and neither negative nor NaN.`);
}

const BY_RULE: Readonly<Record<string, readonly Strategy[]>> = {
  "roblox/unfunded-spend": [balanceTest],
  "roblox/unpaid-grant": [heededPayment, laterGrant].map(atEachStep),
  "roblox/repeatable-reward": [atEachStep(rewardMark)],
  "roblox/fail-open-privilege": [closedFailure],
  "roblox/unvalidated-remote": [signTest],
};

export const economy: Strategy = (subject) =>
  (BY_RULE[subject.finding.rule] ?? []).flatMap((strategy) => [...strategy(subject)]);
