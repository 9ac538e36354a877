import {
  CALLS_LOGGER,
  DESCRIBES_FIELDS,
  isInput,
  isSecretName,
  isSecretVariable,
  issuedIn,
  isTest,
  libraryCallsTo,
  LOGGER_CALL,
  MASKS,
  memoized,
  MENTIONS_SECRET,
  nameOf,
  partsOfAll,
  secretShown,
  SHOWS_WHOLE,
  siteOf,
  stringOf,
  textOf,
  walk,
  type CallExpr,
  type Expr,
  type Module,
  type Program,
  type Shown,
  type Site,
  type SourceFile,
  type Variable,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";

const MAX_DEPTH = 8;
const LOG_LEVEL = /^(?:log|trace|debug|info|warn|warning|error|exception|critical)$/;

type Assignments = ReadonlyMap<Variable, Expr | undefined>;

function keyOf(expression: Expr | undefined): string {
  return expression?.kind === "constant" && typeof expression.value === "string" ? expression.value : "";
}

const lastNameOf = (expression: Expr): string =>
  expression.kind === "name" ? expression.variable.name : expression.kind === "member" ? keyOf(expression.key) : "";

const isEnvironment = (expression: Expr): boolean =>
  expression.kind === "member" &&
  /^(?:process\.env|os\.environ)$/.test(`${lastNameOf(expression.object)}.${keyOf(expression.key)}`);

/** The parts of an expression that its text shows whole. */
function shownParts(expression: Expr, assignments: Assignments): readonly Expr[] {
  switch (expression.kind) {
    case "name":
      return [assignments.get(expression.variable)].filter((assigned) => assigned !== undefined);
    case "operation":
      return ["concat", "+", "%"].includes(expression.operator) ? expression.operands : [];
    case "conditional":
      return [expression.then, expression.otherwise];
    case "logical":
      return expression.operator === "and" ? [expression.right] : [expression.left, expression.right];
    case "table": {
      // `{ ...config, password: "***" }` is how a secret is masked.
      const masks = expression.entries.some(({ key }) => isSecretName(keyOf(key)));
      return expression.entries.filter(({ spread }) => !(spread && masks)).map(({ value }) => value);
    }
    case "call": {
      const { callee, args } = expression;
      if (!SHOWS_WHOLE.test(lastNameOf(callee))) return [];
      return [...(callee.kind === "member" ? [callee.object] : []), ...args.map(({ value }) => value)];
    }
    default:
      return [];
  }
}

function namedSecret(expression: Expr, assignments: Assignments): string | undefined {
  if (isEnvironment(expression)) return "the whole environment";
  const name = lastNameOf(expression);
  if (expression.kind === "member" && isEnvironment(expression.object))
    return isSecretVariable(name) ? `\`${name}\`` : undefined;
  if (expression.kind === "member" && DESCRIBES_FIELDS.test(lastNameOf(expression.object))) return undefined;
  const assigned = expression.kind === "name" ? assignments.get(expression.variable) : undefined;
  const harmless =
    assigned?.kind === "constant" || (assigned?.kind === "call" && MASKS.test(lastNameOf(assigned.callee)));
  return isSecretName(name) && !harmless ? `\`${name}\`` : undefined;
}

function secretIn(expression: Expr, assignments: Assignments, depth = 0): string | undefined {
  let secret = namedSecret(expression, assignments);
  for (const part of depth < MAX_DEPTH ? shownParts(expression, assignments) : [])
    secret ??= secretIn(part, assignments, depth + 1);
  return secret;
}

/** Visits each call with what the variables were last set to before it. A literal that is edited later is forgotten. */
function eachCall({ main }: Module, visit: (call: CallExpr, assignments: Assignments) => void): void {
  const assignments = new Map<Variable, Expr | undefined>();
  walk(main, (node) => {
    if (node.kind === "call") visit(node, assignments);
    if (node.kind !== "assign") return true;
    node.targets.forEach((target, index) => {
      const value = node.values[index]?.value;
      if (target.kind === "name") assignments.set(target.variable, value);
      else if (target.object.kind === "name" && isSecretName(keyOf(target.key)))
        assignments.delete(target.object.variable);
    });
    return true;
  });
}

const reportOn = (at: Site, secret: string): Report => ({
  at,
  identity: [secret],
  severityWhenAdded: "high",
  waivedAs: "medium",
  regressionTest:
    "Give the credential a marker for its value, run this code, and assert that the log does not hold it.",
  message: `This writes ${secret} to the log.`,
  impact: "Whoever can read the log gets the credential.",
  reproduction: "Run this code with logging on, and read the log.",
  fix: "Leave the value out of the message, or log only whether it is set.",
});

/** The secrets that a file logs under their own names, whether or not a run reaches them. */
function namedIn(file: SourceFile, program: Program): Report[] {
  const isCandidate =
    file.language &&
    file.language !== "luau" &&
    !isTest(file.path) &&
    CALLS_LOGGER.test(file.text) &&
    MENTIONS_SECRET.test(file.text);
  const module = isCandidate ? program.module(file.path) : undefined;
  const reports: Report[] = [];
  if (!module) return reports;
  eachCall(module, (call, assignments) => {
    if (call.callee.kind !== "member" || !LOGGER_CALL.test(textOf(siteOf(file, call.callee)))) return;
    const secret = call.args.map(({ value }) => secretIn(value, assignments)).find(Boolean);
    if (secret) reports.push(reportOn(siteOf(file, call), secret));
  });
  return reports;
}

/** A credential that the caller sent, or that this run makes for it. */
function callersSecret({ value, run }: Shown): string | undefined {
  const isSent = run.entry ? run.entry.kind === "http" && isInput(value) : /\breq(?:uest)?\.\w+$/.test(nameOf(value));
  const sent = isSent
    ? value.kind === "input"
      ? value.label
      : value.kind === "member"
        ? stringOf(value.key)
        : undefined
    : undefined;
  if (sent !== undefined && /^(?:headers|cookies?|authorization|password)$/i.test(sent))
    return `the request's \`${sent}\``;
  const made = value.kind === "result" ? issuedIn(run).find(({ sources }) => sources.includes(value.call)) : undefined;
  return made && `the value behind \`${made.field}\``;
}

export const loggedSecret: Rule = {
  id: "mcp/logged-secret",
  category: "secret-leak",
  severity: "medium",
  title: "A secret is written to a log",
  invariant: "Logs hold no credential, connection string or environment.",
  surfaces: ["mcp-tools"],
  reference: {
    risk: "An agent's host keeps a server's log in plain files, and people paste those into bug reports.",
    file: "login.ts",
    wrong:
      "const form = { client_id: id, client_secret: config.clientSecret };\nlogger.debug(`Sending ${JSON.stringify(form)}`);\n",
    right:
      "const form = { client_id: id, client_secret: config.clientSecret };\nlogger.debug(`Signing in as ${id}`);\n",
    limits:
      "It is high in the change that adds it. In code that no run reaches, secrets are recognised by name, and followed only through the variables of one file. A logger that redacts by itself is not recognised.",
  },
  checkFile: (file, program) => namedIn(file, program),
  *checkRuns({ runs, program }) {
    const named = memoized((file: SourceFile) => namedIn(file, program));
    for (const call of runs.flatMap((run) => libraryCallsTo(run, LOG_LEVEL))) {
      const { run, facts, site, args, named: keywords } = call;
      if (site.file.language === "luau" || isTest(site.file.path)) continue;
      if (!LOGGER_CALL.test(/^[\w.]*/.exec(textOf(site))?.[0] ?? "")) continue;
      const parts = partsOfAll([...args, ...(keywords?.values() ?? [])].map((value) => ({ run, value, facts, site })));
      const secret = parts.map((part) => secretShown(part, program) ?? callersSecret(part)).find(Boolean);
      const isReported = (): boolean => named(site.file).some(({ at }) => "start" in at && at.start === site.start);
      if (secret && !isReported()) yield { ...reportOn(site, secret), run };
    }
  },
};
