import * as build from "../build.js";
import type { Entry, Expr, Span, Stmt, Variable } from "../form.js";
import { bindPattern, declareNames } from "./bindings.js";
import type { Compiler } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerExpression, lowerKey } from "./expressions.js";
import { lowerAnnotation, lowerClass, lowerFunction } from "./functions.js";

type NamedDeclaration =
  Compiler.FunctionDeclaration | Compiler.ClassDeclaration | Compiler.EnumDeclaration | Compiler.ModuleDeclaration;

export function isNamedDeclaration({ ts }: Context, node: Compiler.Node): node is NamedDeclaration {
  return (
    ts.isFunctionDeclaration(node) ||
    ts.isClassDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isModuleDeclaration(node)
  );
}

/** Declares the names that a statement brings into its block, and notes those that it exports. */
export function hoist(context: Context, node: Compiler.Statement, exports: Map<string, Variable>): void {
  const { ts, scopes } = context;
  if (context.hasModifier(node, ts.SyntaxKind.DeclareKeyword)) return;
  let variables: Variable[] = [];
  if (ts.isVariableStatement(node))
    variables = node.declarationList.declarations.flatMap(({ name }) => declareNames(context, name));
  else if (isNamedDeclaration(context, node)) variables = [scopes.declareOnce(context.nameOf(node.name) || "default")];
  if (!context.hasModifier(node, ts.SyntaxKind.ExportKeyword)) return;
  const isDefault = context.hasModifier(node, ts.SyntaxKind.DefaultKeyword);
  for (const variable of variables) exports.set(isDefault ? "default" : variable.name, variable);
}

export function lowerVariables(context: Context, list: Compiler.VariableDeclarationList): Stmt[] {
  return list.declarations.flatMap((declaration) => {
    const at = context.span(declaration);
    const { initializer, name } = declaration;
    const value = initializer ? lowerExpression(context, initializer, context.nameOf(name)) : build.constant(null, at);
    const annotation = lowerAnnotation(context, declaration.type);
    const bound = bindPattern(context, name, value, at);
    return annotation && bound.length === 1 ? bound.map((statement) => ({ ...statement, annotation })) : bound;
  });
}

function lowerNamespace(context: Context, node: Compiler.ModuleDeclaration, at: Span): Expr {
  const { body } = node;
  if (!body || !context.ts.isModuleBlock(body)) return { kind: "table", entries: [], ...at };
  return context.scopes.block(() => {
    const exports = new Map<string, Variable>();
    const statements = context.lowering.lowerBody(context, body.statements, exports);
    const entries = [...exports].map(([key, variable]): Entry => ({
      key: build.constant(key, at),
      value: build.name(variable, at),
    }));
    return { kind: "sequence", body: statements, value: { kind: "table", entries, ...at }, ...at };
  });
}

function declaredValue(context: Context, node: NamedDeclaration, name: string, at: Span): Expr {
  const { ts } = context;
  if (ts.isFunctionDeclaration(node)) return lowerFunction(context, node, name);
  if (ts.isClassDeclaration(node)) return lowerClass(context, node, name);
  if (ts.isModuleDeclaration(node)) return lowerNamespace(context, node, at);
  const entries = node.members.map((member, index): Entry => ({
    key: lowerKey(context, member.name),
    value: member.initializer ? lowerExpression(context, member.initializer) : build.constant(index, at),
  }));
  return { kind: "table", entries, ...at };
}

export function lowerNamedDeclaration(context: Context, node: NamedDeclaration): Stmt[] {
  if (context.ts.isFunctionDeclaration(node) && !node.body) return [];
  const at = context.span(node);
  const name = context.nameOf(node.name) || "default";
  return [build.assign(build.name(context.scopes.lookup(name), at), declaredValue(context, node, name, at), at)];
}

function load(context: Context, specifier: string, at: Span): Stmt {
  return build.evaluate(
    build.call(build.name(context.scopes.lookup("import"), at), [build.constant(specifier, at)], at),
  );
}

export function lowerImport(
  context: Context,
  node: Compiler.ImportDeclaration | Compiler.ImportEqualsDeclaration,
): Stmt[] {
  const { ts, scopes } = context;
  const at = context.span(node);
  const bind = (local: Compiler.Identifier, specifier: string, name?: string): Stmt => ({
    kind: "import",
    variable: scopes.declareOnce(local.text),
    specifier,
    name,
    ...at,
  });
  if (ts.isImportEqualsDeclaration(node)) {
    const reference = node.moduleReference;
    return ts.isExternalModuleReference(reference) ? [bind(node.name, context.nameOf(reference.expression))] : [];
  }
  const specifier = context.nameOf(node.moduleSpecifier);
  if (!node.importClause) return [load(context, specifier, at)];
  const { name, namedBindings } = node.importClause;
  const statements = name ? [bind(name, specifier, "default")] : [];
  if (!namedBindings) return statements;
  if (ts.isNamespaceImport(namedBindings)) return [...statements, bind(namedBindings.name, specifier)];
  return [
    ...statements,
    ...namedBindings.elements.map((element) =>
      bind(element.name, specifier, (element.propertyName ?? element.name).text),
    ),
  ];
}

export function lowerExport(context: Context, node: Compiler.ExportDeclaration | Compiler.ExportAssignment): Stmt[] {
  const { ts, scopes, exports } = context;
  const at = context.span(node);
  const exported = (name: string): Variable => {
    const variable = scopes.temporary(name);
    exports.set(name, variable);
    return variable;
  };
  if (ts.isExportAssignment(node)) {
    const target = node.isExportEquals
      ? build.member(build.name(scopes.lookup("module"), at), "exports", at)
      : build.name(exported("default"), at);
    return [build.assign(target, lowerExpression(context, node.expression), at)];
  }
  const specifier = context.nameOf(node.moduleSpecifier);
  const clause = node.exportClause;
  if (!clause) {
    context.wildcards.push(specifier);
    return [];
  }
  if (ts.isNamespaceExport(clause)) return [{ kind: "import", variable: exported(clause.name.text), specifier, ...at }];
  return clause.elements.flatMap((element): Stmt[] => {
    const name = (element.propertyName ?? element.name).text;
    if (specifier) return [{ kind: "import", variable: exported(element.name.text), specifier, name, ...at }];
    exports.set(element.name.text, scopes.lookup(name));
    return [];
  });
}
