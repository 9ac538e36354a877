import * as build from "../build.js";
import type { ClassMember, Expr, FunctionExpr, Parameter, Span, Stmt } from "../form.js";
import { parseEntries } from "./atoms.js";
import type { Cursor } from "./cursor.js";
import { parseAnnotation, parseExpression } from "./expressions.js";

/** Decorators that say what kind of function it is, and so are not calls. */
const MARKERS = new Set([
  "staticmethod",
  "classmethod",
  "property",
  "cached_property",
  "setter",
  "deleter",
  "contextmanager",
  "asynccontextmanager",
]);

/** The last name in a dotted path. */
export function lastName(cursor: Cursor, path: Expr): string {
  if (path.kind === "name") return cursor.names.textOf(path);
  return path.kind === "member" && path.key.kind === "constant" ? String(path.key.value) : "";
}

/** Reads the parameters, then `header`, both in the enclosing scope, and opens the function's own. */
function openFunction(cursor: Cursor, closer: string, header?: () => void): Parameter[] {
  const declared: (Omit<Parameter, "variable"> & { name: string })[] = [];
  while (!cursor.at(closer)) {
    const { start } = cursor.token;
    const rest = cursor.accept("*") ? "items" : cursor.accept("**") ? "fields" : undefined;
    if (cursor.accept("(")) {
      // Python 2 unpacks `(a, b)` here. The first name stands for the whole argument.
      const name = cursor.token.value;
      parseEntries(cursor, ")", "none");
      declared.push({
        name,
        fallback: cursor.accept("=") ? parseExpression(cursor) : undefined,
        ...cursor.from(start),
      });
    } else if (!cursor.accept("/") && !(rest === "items" && cursor.at(","))) {
      const name = cursor.expect("<name>").value;
      const annotation = closer === ")" && cursor.accept(":") ? parseAnnotation(cursor) : undefined;
      const fallback = cursor.accept("=") ? parseExpression(cursor) : undefined;
      declared.push({ name, rest, annotation, fallback, ...cursor.from(start) });
    }
    if (!cursor.accept(",")) break;
  }
  cursor.expect(closer);
  header?.();
  cursor.names.open("function");
  return declared.map(({ name, ...param }) => ({ ...param, variable: cursor.names.bind(name) }));
}

export function parseLambda(cursor: Cursor): FunctionExpr {
  const { start } = cursor.next();
  const params = openFunction(cursor, ":");
  const value = parseExpression(cursor);
  const { depth } = cursor.names.current;
  cursor.names.close();
  return {
    kind: "function",
    name: "",
    params,
    body: [build.exit("return", [value], value)],
    depth,
    ...cursor.from(start),
  };
}

function takeDocstring(body: Stmt[]): string | undefined {
  const [first] = body;
  if (first?.kind !== "evaluate" || first.value.kind !== "constant" || typeof first.value.value !== "string")
    return undefined;
  body.shift();
  return first.value.value;
}

export function skipTypeParameters(cursor: Cursor): void {
  if (!cursor.accept("[")) return;
  for (let { distance } = cursor.firstOutsideBrackets(["]"]); distance > 0; distance--) cursor.next();
  cursor.expect("]");
}

/** A generator gives the list of what it yields; a context manager gives the one value. */
function asGenerator(cursor: Cursor, body: Stmt[], markers: readonly string[], { start, end }: Span): Stmt[] {
  const { yielded } = cursor.names.current;
  if (!yielded) return body;
  const [first, last] = [
    { start, end: start },
    { start: end, end },
  ];
  const list = build.name(yielded, last);
  const result = markers.some((marker) => marker.endsWith("contextmanager")) ? build.member(list, 0, last) : list;
  return [
    build.assign(list, { kind: "table", entries: [], ...first }, first),
    ...body,
    build.exit("return", [result], last),
  ];
}

function parseFunction(
  cursor: Cursor,
  name: string,
  start: number,
  async: boolean,
  markers: readonly string[],
): FunctionExpr {
  const isMethod = cursor.names.current.kind === "class" && !markers.includes("staticmethod");
  let returns: Expr | undefined;
  cursor.expect("(");
  const params = openFunction(cursor, ")", () => {
    if (cursor.accept("->")) returns = parseAnnotation(cursor);
  });
  const self = isMethod && !params[0]?.rest ? params.shift()?.variable : undefined;
  const statements = cursor.grammar.parseBlock(cursor);
  const doc = takeDocstring(statements);
  const at = cursor.from(start);
  const body = asGenerator(cursor, statements, markers, at);
  const { depth, yielded } = cursor.names.current;
  cursor.names.close();
  return {
    kind: "function",
    name,
    params,
    self,
    body,
    depth,
    async: async && !yielded,
    getter: markers.some((marker) => marker.endsWith("property")),
    returns,
    doc,
    ...at,
  };
}

function membersOf(body: readonly Stmt[]): ClassMember[] {
  return body.flatMap((statement): ClassMember[] => {
    if (statement.kind === "branch") return membersOf([...statement.then, ...statement.otherwise]);
    const [target] = statement.kind === "assign" ? statement.targets : [];
    if (statement.kind !== "assign" || target?.kind !== "name") return [];
    const { annotation, start, end } = statement;
    return [{ name: target.variable.name, value: statement.values[0]?.value, annotation, start, end }];
  });
}

function parseClass(cursor: Cursor, name: string, start: number): Expr {
  const bases = cursor.accept("(") ? parseEntries(cursor, ")", "arguments").entries.filter(({ key }) => !key) : [];
  cursor.names.open("class", name);
  const body = cursor.grammar.parseBlock(cursor);
  cursor.names.close();
  const doc = takeDocstring(body);
  // `Base[T]` is `Base`.
  const plain = bases.map(({ value }) =>
    value.kind === "member" && value.key.kind !== "constant" ? value.object : value,
  );
  return { kind: "class", name, bases: plain, members: membersOf(body), doc, ...cursor.from(start) };
}

/** A function or class, with its decorators. */
export function parseDefinition(cursor: Cursor): Stmt {
  const { start: decoratedStart } = cursor.token;
  const decorators: Expr[] = [];
  while (cursor.accept("@")) {
    decorators.push(parseExpression(cursor));
    cursor.expect("<newline>");
  }
  const markers = decorators.map((decorator) => lastName(cursor, decorator)).filter((name) => MARKERS.has(name));
  const { start } = cursor.token;
  const async = cursor.accept("async");
  const isClass = cursor.accept("class");
  if (!isClass) cursor.expect("def");
  const name = cursor.expect("<name>");
  skipTypeParameters(cursor);
  const { owner } = cursor.names.current;
  const variable = cursor.names.bind(
    markers.includes("setter") || markers.includes("deleter") ? `set ${name.value}` : name.value,
  );
  const defined = isClass
    ? parseClass(cursor, name.value, start)
    : parseFunction(cursor, owner ? `${owner}.${name.value}` : name.value, start, async, markers);
  const calls = decorators.filter((decorator) => !MARKERS.has(lastName(cursor, decorator)));
  const value = calls.reduceRight(
    (inner, decorator) => build.call(decorator, [inner], decorator, "decorator"),
    defined,
  );
  return build.assign(build.name(variable, name), value, cursor.from(decoratedStart));
}
