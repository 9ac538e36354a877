import * as build from "../build.js";
import type { ClassExpr, ClassMember, Expr, FunctionExpr, Parameter, Stmt } from "../form.js";
import { bindPattern, declareNames } from "./bindings.js";
import type { Compiler } from "./compiler.js";
import type { Context } from "./context.js";

const TRANSPARENT_TYPES = new Set(["Promise", "Readonly", "Partial", "Awaited"]);

function lowerTypeName(context: Context, name: Compiler.EntityName): Expr {
  const at = context.span(name);
  if (context.ts.isIdentifier(name)) return build.name(context.scopes.lookup(name.text), at);
  return build.member(lowerTypeName(context, name.left), name.right.text, at);
}

/** The class that a type names, or a primitive's name as a constant. */
export function lowerAnnotation(context: Context, type: Compiler.TypeNode | undefined): Expr | undefined {
  const { ts } = context;
  if (!type) return undefined;
  if (ts.isUnionTypeNode(type)) return lowerAnnotation(context, type.types[0]);
  if (!ts.isTypeReferenceNode(type)) {
    const keyword = ts.tokenToString(type.kind);
    return keyword === undefined ? undefined : build.constant(keyword, context.span(type));
  }
  const transparent = TRANSPARENT_TYPES.has(context.nameOf(type.typeName));
  return transparent ? lowerAnnotation(context, type.typeArguments?.[0]) : lowerTypeName(context, type.typeName);
}

function lowerParameter(context: Context, node: Compiler.ParameterDeclaration, prologue: Stmt[]): Parameter {
  const { ts, scopes } = context;
  const at = context.span(node);
  const annotation = lowerAnnotation(context, node.type);
  const decorators = ts
    .getDecorators(node)
    ?.map(({ expression }) => context.lowering.lowerExpression(context, expression));
  const variable = ts.isIdentifier(node.name) ? scopes.declare(node.name.text) : scopes.temporary();
  const fallback = node.initializer && context.lowering.lowerExpression(context, node.initializer);
  if (!ts.isIdentifier(node.name)) {
    declareNames(context, node.name);
    prologue.push(...bindPattern(context, node.name, build.name(variable, at), at));
  } else if (node.modifiers?.some((modifier) => !ts.isDecorator(modifier))) {
    const field = build.member(build.name(scopes.lookup("this"), at), variable.name, at);
    prologue.push(build.assign(field, build.name(variable, at), at));
  }
  return { variable, fallback, annotation, decorators, rest: node.dotDotDotToken ? "items" : undefined, ...at };
}

export function lowerFunction(context: Context, node: Compiler.FunctionLikeDeclaration, name: string): FunctionExpr {
  const { ts, scopes } = context;
  const returns = lowerAnnotation(context, node.type);
  return scopes.function(() => {
    const self = ts.isArrowFunction(node) ? undefined : scopes.declare("this");
    const prologue: Stmt[] = [];
    const params = node.parameters
      .filter((param) => context.nameOf(param.name) !== "this")
      .map((param) => lowerParameter(context, param, prologue));
    let body: Stmt[] = [];
    if (node.body && ts.isBlock(node.body)) body = context.lowering.lowerBody(context, node.body.statements);
    else if (node.body)
      body = [build.exit("return", [context.lowering.lowerExpression(context, node.body)], context.span(node.body))];
    const async = context.hasModifier(node, ts.SyntaxKind.AsyncKeyword);
    const getter = ts.isGetAccessor(node);
    return {
      kind: "function",
      name,
      params,
      self,
      body: [...prologue, ...body],
      depth: scopes.depth,
      async,
      getter,
      returns,
      ...context.span(node),
    };
  });
}

function decorated(context: Context, node: Compiler.HasDecorators, value: Expr): Expr {
  return (context.ts.getDecorators(node) ?? []).reduceRight(
    (inner, decorator) =>
      build.call(
        context.lowering.lowerExpression(context, decorator.expression),
        [inner],
        context.span(decorator),
        "decorator",
      ),
    value,
  );
}

function lowerInitializer(context: Context, node: Compiler.ClassLikeDeclaration, name: string): FunctionExpr {
  const { ts, scopes } = context;
  return scopes.function(() => {
    const self = scopes.declare("this");
    const body = node.members.flatMap((member) => {
      if (ts.isClassStaticBlockDeclaration(member))
        return scopes.block(() => context.lowering.lowerBody(context, member.body.statements));
      if (
        !ts.isPropertyDeclaration(member) ||
        !member.initializer ||
        context.hasModifier(member, ts.SyntaxKind.StaticKeyword)
      )
        return [];
      const at = context.span(member);
      const key = context.nameOf(member.name);
      return [
        build.assign(
          build.member(build.name(self, at), key, at),
          context.lowering.lowerExpression(context, member.initializer, `${name}.${key}`),
          at,
        ),
      ];
    });
    return { kind: "function", name, params: [], self, body, depth: scopes.depth, ...context.span(node) };
  });
}

function lowerMember(context: Context, node: Compiler.ClassElement, owner: string): ClassMember[] {
  const { ts } = context;
  const name = ts.isConstructorDeclaration(node) ? "constructor" : context.nameOf(node.name);
  const at = context.span(node);
  if (ts.isPropertyDeclaration(node)) {
    const initializer = context.hasModifier(node, ts.SyntaxKind.StaticKeyword) ? node.initializer : undefined;
    const value = initializer && context.lowering.lowerExpression(context, initializer, `${owner}.${name}`);
    return [{ name, value, annotation: lowerAnnotation(context, node.type), ...at }];
  }
  if (!(ts.isMethodDeclaration(node) || ts.isConstructorDeclaration(node) || ts.isAccessor(node)) || !node.body)
    return [];
  const method = lowerFunction(context, node, `${owner}.${name}`);
  const value = ts.isMethodDeclaration(node) ? decorated(context, node, method) : method;
  return [{ name: ts.isSetAccessor(node) ? `set ${name}` : name, value, ...at }];
}

export function lowerClass(context: Context, node: Compiler.ClassLikeDeclaration, name: string): Expr {
  const extended = node.heritageClauses?.find((clause) => clause.token === context.ts.SyntaxKind.ExtendsKeyword);
  const lowered: ClassExpr = {
    kind: "class",
    name,
    bases: extended?.types.map((type) => context.lowering.lowerExpression(context, type.expression)) ?? [],
    initializer: lowerInitializer(context, node, name),
    members: node.members.flatMap((member) => lowerMember(context, member, name)),
    ...context.span(node),
  };
  return decorated(context, node, lowered);
}
