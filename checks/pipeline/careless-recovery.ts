import {
  ATTEMPTS,
  CALLS_PROMOTE,
  isTest,
  phraseOf,
  REMOVES_FILES,
  siteOf,
  STAGING,
  walk,
  type Handler,
  type Node,
  type SourceFile,
  type Span,
  type TryStmt,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";

function findAll<T extends Node>(roots: readonly Node[], isWanted: (node: Node) => node is T): T[] {
  const found: T[] = [];
  for (const root of roots)
    walk(root, (node) => {
      if (isWanted(node)) found.push(node);
      return true;
    });
  return found;
}

const isTry = (node: Node): node is TryStmt => node.kind === "try";

function* faultsIn(file: SourceFile, attempt: TryStmt, isRetried: boolean): Generator<Report> {
  const source = ({ start, end }: Span): string => file.text.slice(start, end);
  if (!attempt.body.some((statement) => CALLS_PROMOTE.test(source(statement)))) return;
  const takesAll = ({ catches }: Handler): boolean => !catches || /^(?:Base)?Exception$/.test(source(catches));
  for (const handler of attempt.handlers) {
    for (const call of findAll(handler.body, (node) => node.kind === "call")) {
      if (!REMOVES_FILES.test(phraseOf(source(call.callee))) || !STAGING.test(source(call))) continue;
      yield {
        at: siteOf(file, call),
        message: "When promotion fails, this deletes what was staged.",
        impact: "The work cannot be resumed, and what went wrong cannot be examined.",
        reproduction: "Make the promotion fail and look for the staged files.",
        fix: "Keep failed staging, or move it to a quarantine, and clear it once it has been dealt with.",
      };
    }
    const tests = findAll(handler.body, (node) => node.kind === "branch").map(({ test }) => source(test));
    const looksAtError = tests.some((test) => handler.variable && test.split(/\W+/).includes(handler.variable.name));
    const last = handler.body.at(-1);
    const givesUp = last?.kind === "exit" && last.how !== "continue";
    if (!isRetried || attempt.handlers.length > 1 || !takesAll(handler) || looksAtError || givesUp) continue;
    yield {
      at: siteOf(file, { start: handler.start, end: handler.start }),
      message: "Promotion is retried whatever the error was.",
      impact: "A refusal for a wrong hash or a lost lease is tried again as if it were a passing fault.",
      reproduction: "Make the promotion fail its integrity check and count the attempts.",
      fix: "Retry only the errors that are known to pass, and raise the rest at once.",
    };
  }
}

export const carelessRecovery: Rule = {
  id: "pipeline/careless-recovery",
  category: "promotion",
  severity: "medium",
  title: "A failed promotion is retried blindly or its staging is deleted",
  invariant: "A failed promotion keeps its evidence, and is retried only for faults that pass.",
  surfaces: ["promotion"],
  reference: {
    risk: "An integrity failure is not a busy database. Retrying it hides it, and deleting the staged files destroys the means to explain it.",
    file: "run.py",
    wrong: `def run(job):\n    for attempt in range(3):\n        try:\n            return promote(job)\n        except Exception:\n            wait(attempt)\n`,
    right: `def run(job):\n    for attempt in range(3):\n        try:\n            return promote(job)\n        except DatabaseBusy:\n            wait(attempt)\n`,
    limits:
      "It looks only at a `try` that directly holds a call named for promotion, and does not see retry libraries.",
  },
  *checkFile(file, program) {
    const module =
      file.language && !isTest(file.path) && CALLS_PROMOTE.test(file.text) ? program.module(file.path) : undefined;
    if (!module) return;
    const retries = findAll([module.main], (node) => node.kind === "loop").filter(({ start }) =>
      ATTEMPTS.test(phraseOf(file.lines.textOf(file.lines.lineAt(start)))),
    );
    const retried = new Set(findAll(retries, isTry));
    for (const attempt of findAll([module.main], isTry)) yield* faultsIn(file, attempt, retried.has(attempt));
  },
};
