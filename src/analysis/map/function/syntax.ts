import type { FunctionExpr, Module, Node, Span, TryStmt } from "../../../languages/form.js";
import { walk } from "../../../languages/walk.js";
import type { Surroundings } from "../../flow/run.js";
import { memoized } from "../../memoized.js";
import { namesAwaiting, namesCheck, namesLog } from "../../names/defences.js";
import type { Program } from "../../program.js";
import { siteOf, type Site } from "../../source-file.js";

/** The name, or last member, that an expression is written with. */
export function writtenName(node: Node): string {
  if (node.kind === "name") return node.variable.name;
  return node.kind === "member" && node.key.kind === "constant" ? String(node.key.value) : "";
}

function someIn(nodes: readonly Node[], test: (node: Node) => boolean): boolean {
  let isFound = false;
  for (const root of nodes) walk(root, (node) => !(isFound ||= test(node)));
  return isFound;
}

const isThrow = (node: Node): boolean => node.kind === "exit" && node.how === "throw";
const isLogging = (node: Node): boolean =>
  node.kind === "member"
    ? namesLog(writtenName(node.object))
    : node.kind === "call"
      ? isLogging(node.callee)
      : namesLog(writtenName(node));

/** Whatever it is called, it returns nothing and does nothing but throw. */
export const onlyRefuses = memoized(
  (form: FunctionExpr): boolean =>
    !someIn([form], (node) => {
      if (node.kind === "exit") return node.how === "return" && node.values.length > 0;
      if (node.kind === "assign") return node.targets.some(({ kind }) => kind === "member");
      if (node.kind !== "evaluate") return false;
      return node.value.kind !== "call" || !(namesCheck(writtenName(node.value.callee)) || isLogging(node.value));
    }),
);

/** A promise's handler that at most logs the error. */
function isSilent(handler: Node): boolean {
  if (handler.kind !== "function") return isLogging(handler);
  return !someIn(
    handler.body,
    (node) => isThrow(node) || node.kind === "assign" || (node.kind === "call" && !isLogging(node)),
  );
}

const keyOf = ({ start, end }: Span): string => `${start} ${end}`;

const marksIn = memoized((module: Module) => {
  const marks = {
    dropped: new Set<string>(),
    awaited: new Set<string>(),
    silenced: new Set<string>(),
    scopes: new Map<string, Span>(),
    tests: new Map<string, "branch" | "leaves" | "filters">(),
    /** By the statement's span, and by each handler's. */
    tries: new Map<string, TryStmt>(),
  };
  let comprehended = 0;
  walk(module.main, (node) => {
    const isCatch = node.kind === "call" && writtenName(node.callee) === "catch";
    const inner =
      isCatch && node.callee.kind === "member"
        ? node.callee.object
        : node.kind === "call" && namesAwaiting(writtenName(node.callee))
          ? node.args[0]?.value
          : node.kind === "operation" && node.operator === "await"
            ? node.operands[0]
            : undefined;
    // A comprehension's statements are not its author's.
    if (node.kind === "sequence" && node.body[1]?.kind === "loop") comprehended = Math.max(comprehended, node.end);
    const isWritten = node.start >= comprehended;
    if (node.kind === "evaluate" && isWritten) marks.dropped.add(keyOf(node.value));
    if (inner && marks.dropped.has(keyOf(node))) marks.dropped.add(keyOf(inner));
    if (inner && (node.kind === "operation" || marks.awaited.has(keyOf(node)))) marks.awaited.add(keyOf(inner));
    if (inner && isCatch && node.args[0] && isSilent(node.args[0].value)) marks.silenced.add(keyOf(inner));
    if (node.kind === "call" && node.scope) marks.scopes.set(keyOf(node), node.scope);
    if (node.kind === "branch") marks.tests.set(keyOf(node.test), isWritten ? "branch" : "filters");
    if (node.kind === "loop" && node.test) marks.tests.set(keyOf(node.test), "leaves");
    if (node.kind === "try") for (const span of [node, ...node.handlers]) marks.tries.set(keyOf(span), node);
    return true;
  });
  return marks;
});

/** What the text round an event says, and its run does not. */
export class Syntax {
  static readonly of = (program: Program): Syntax => new Syntax(program);

  private constructor(private readonly program: Program) {}

  /** Whether a call's result is dropped. */
  isDropped(call: Site): boolean {
    return this.marks(call).dropped.has(keyOf(call));
  }

  isAwaited(call: Site): boolean {
    return this.marks(call).awaited.has(keyOf(call));
  }

  /** Whether what a call's promise fails with is at most logged. */
  isSilenced(call: Site): boolean {
    return this.marks(call).silenced.has(keyOf(call));
  }

  scopeOf(call: Site): Site {
    return siteOf(call.file, this.marks(call).scopes.get(keyOf(call)) ?? call);
  }

  /** A loop's test leaves, a comprehension's filters, and an assertion rejects. A branch's is judged by its arms. */
  mannerOfTest(test: Site): "leaves" | "filters" | "rejects" | undefined {
    const owner = this.marks(test).tests.get(keyOf(test));
    return owner === "branch" ? undefined : (owner ?? "rejects");
  }

  /** The names of the calls whose failure a handler takes. */
  triedBy(handler: Site): string[] {
    const names: string[] = [];
    someIn(this.marks(handler).tries.get(keyOf(handler))?.body ?? [], (node) => {
      if (node.kind === "call") names.push(writtenName(node.callee));
      return false;
    });
    return names;
  }

  /** Whether an error of that type, or of any, ends at a handler. */
  catches({ protection }: Surroundings, type: string): boolean {
    const statement = protection && this.marks(protection).tries.get(keyOf(protection));
    const taking = statement?.handlers.find(
      ({ catches }) =>
        !catches ||
        !type ||
        someIn([catches], (node) => /^(?:Base)?Exception$/.test(writtenName(node)) || writtenName(node) === type),
    );
    return statement ? taking !== undefined && !someIn(taking.body, isThrow) : protection !== undefined;
  }

  private marks({ file }: Site): ReturnType<typeof marksIn> {
    return marksIn(this.program.module(file.path) as Module);
  }
}
