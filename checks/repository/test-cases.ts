import {
  childrenOf,
  siteOf,
  walk,
  type CallExpr,
  type Expr,
  type FunctionExpr,
  type Node,
  type Program,
  type Site,
} from "../../src/analysis/index.js";

/** Reads the tests of Vitest, Jest, Mocha, node:test, TestEZ, pytest and unittest. */

export interface TestCase {
  readonly site: Site;
  readonly title: string;
  /** The titles of the groups round it. */
  readonly groups: readonly string[];
  /** What keeps it from running: a skip on it or its group, or a focus on another test. */
  readonly stoppedBy?: { readonly site: Site; readonly how: "skipped" | "unfocused"; readonly conditional: boolean };
  readonly asserts: boolean;
  /** The names and strings in its body, by which it is known after a rename. */
  readonly words: ReadonlySet<string>;
}

const DECLARES = /^[xf]?(it|test|specify|describe|suite|context)(?:SKIP|FOCUS|FIXME)?(?:\.|$)/;
const GROUP = /describe|suite|context/;
const SKIPS =
  /^x(?:it|test|describe)|SKIP$|FIXME$|(?:^|\.)(?:skip\w*|todo|fixme|fails|failing|runIf|xfail|expectedFailure)\b/;
const SKIPS_FROM_INSIDE = /^(?:SKIP|FIXME|(?:pytest|this|t|ctx|context|test)\.(?:skip|xfail)|self\.skipTest)$/;
const CONDITIONAL = /skip_?if|skipUnless|runIf/i;
const FOCUSES = /^f(?:it|describe)\b|FOCUS$|\.only\b/;
const ASSERTS = /assert|expect|raises|should|verify|check|throws|rejects|fail/i;

function dottedName(expr: Expr): string {
  if (expr.kind === "name") return expr.variable.name;
  if (expr.kind === "call") return dottedName(expr.callee);
  return expr.kind === "member" && expr.key.kind === "constant"
    ? `${dottedName(expr.object)}.${String(expr.key.value)}`
    : "";
}

function wordsIn(root: Node): Set<string> {
  const words = new Set<string>();
  walk(root, (node) => {
    if (node.kind === "name") words.add(node.variable.name);
    if (node.kind === "constant") words.add(String(node.value));
    return true;
  });
  return words;
}

function asserts(body: FunctionExpr): boolean {
  let found = false;
  for (const statement of body.body) {
    if (statement.kind === "exit" && statement.values.length === 0) break;
    walk(statement, (node) => {
      found ||= node.kind === "call" ? ASSERTS.test(dottedName(node)) : node.kind === "exit" && node.how === "throw";
      return !found;
    });
  }
  return found;
}

/** The statement that skips all of a body: `pytest.skip()`, `SKIP()`, `pytestmark = pytest.mark.skip`. */
function skipIn({ body }: FunctionExpr): Expr | undefined {
  for (const statement of body) {
    if (statement.kind === "evaluate" && statement.value.kind === "call") {
      const { value } = statement;
      const isDeclaration = value.args.some((arg) => arg.value.kind === "function");
      if (SKIPS_FROM_INSIDE.test(dottedName(value)) && !isDeclaration) return value;
    }
    if (statement.kind === "assign" && statement.targets.some((target) => dottedName(target) === "pytestmark"))
      return statement.values.find(({ value }) => SKIPS.test(dottedName(value)))?.value;
  }
  return undefined;
}

/** `it("…", { skip: true }, …)` */
function hasOption({ args }: CallExpr, option: RegExp): boolean {
  return args.some(
    ({ value }) =>
      value.kind === "table" &&
      value.entries.some(
        (entry) =>
          entry.key?.kind === "constant" &&
          option.test(String(entry.key.value)) &&
          entry.value.kind === "constant" &&
          Boolean(entry.value.value),
      ),
  );
}

interface Scope {
  readonly groups: readonly string[];
  readonly skip?: Expr;
  readonly focused?: boolean;
}

export function testCasesIn(program: Program, path: string): TestCase[] {
  const [file, module] = [program.file(path), program.module(path)];
  if (!file || !module) return [];
  const found: (Scope & { node: Node; title: string; body: FunctionExpr })[] = [];
  let focus: Node | undefined;

  const visit = (node: Node, outer: Scope): void => {
    let scope = outer;
    if (node.kind === "call") {
      const name = dottedName(node.callee);
      const body = node.args.map(({ value }) => value).find((value) => value.kind === "function");
      const first = node.args[0]?.value;
      if (node.style === "decorator" && SKIPS.test(name)) scope = { ...scope, skip: scope.skip ?? node.callee };
      else if (body && first && first !== body && DECLARES.test(name)) {
        const title = first.kind === "constant" ? String(first.value) : file.text.slice(first.start, first.end);
        const isFocused = FOCUSES.test(name) || hasOption(node, /^only$/);
        const isSkipped = SKIPS.test(name) || hasOption(node, /^(?:skip|todo)$/);
        if (isFocused) focus ??= node.callee;
        const skip = scope.skip ?? (isSkipped ? node.callee : skipIn(body));
        scope = { groups: scope.groups, skip, focused: isFocused || scope.focused };
        if (!GROUP.test(name)) return void found.push({ ...scope, node, title, body });
        scope = { ...scope, groups: [...scope.groups, title] };
      }
    } else if (node.kind === "class") scope = { ...scope, groups: [...scope.groups, node.name] };
    else if (node.kind === "function" && module.language === "python" && /(?:^|\.)test\w*$/.test(node.name)) {
      const title = node.name.slice(node.name.lastIndexOf(".") + 1);
      return void found.push({ ...scope, skip: scope.skip ?? skipIn(node), node, title, body: node });
    }
    for (const child of childrenOf(node)) visit(child, scope);
  };
  visit(module.main, { groups: [], skip: skipIn(module.main) });

  const stopOf = ({ skip, focused }: Scope): TestCase["stoppedBy"] => {
    if (!skip)
      return focus && !focused ? { site: siteOf(file, focus), how: "unfocused", conditional: false } : undefined;
    const conditional =
      CONDITIONAL.test(dottedName(skip)) && !(skip.kind === "call" && skip.args[0]?.value.kind === "constant");
    return { site: siteOf(file, skip), how: "skipped", conditional };
  };
  return found.map((test) => ({
    site: siteOf(file, test.node),
    title: test.title,
    groups: test.groups,
    stoppedBy: stopOf(test),
    asserts: asserts(test.body),
    words: wordsIn(test.body),
  }));
}
