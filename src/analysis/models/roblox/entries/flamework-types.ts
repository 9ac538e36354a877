import { compiler, type Compiler } from "../../../../languages/typescript/compiler.js";
import { importsOf } from "../../../linking/imports.js";
import type { Program } from "../../../program.js";
import type { Site, SourceFile } from "../../../source-file.js";
import { ANYTHING, ONE_OF_A_FEW, TYPED, unionOf, type Shape } from "./shapes.js";

/** Flamework compiles the types of a network's interface to run-time guards, so here alone types are proof. */

const MAX_DEPTH = 6;
const MAX_FILES_SEARCHED = 40;
const LISTS = new Set(["Array", "ReadonlyArray"]);
const MAPS = new Set(["Map", "ReadonlyMap", "Record"]);
const TRANSPARENT = new Set(["Partial", "Readonly", "Unreliable"]);

/** A type or a declaration, with the file in which its names are looked up. */
interface Located {
  readonly node: Compiler.Node;
  readonly file: SourceFile;
}

const syntaxTrees = (): Map<SourceFile, Compiler.SourceFile> => new Map();

function syntaxOf(program: Program, file: SourceFile): Compiler.SourceFile {
  const trees = program.once(syntaxTrees);
  const ts = compiler();
  const tree = trees.get(file) ?? ts.createSourceFile(file.path, file.text, ts.ScriptTarget.Latest, true);
  trees.set(file, tree);
  return tree;
}

function declarationOf(program: Program, from: SourceFile, name: string): Located | undefined {
  const ts = compiler();
  const files = new Set([from]);
  for (const file of files) {
    const node = file.text.includes(name)
      ? syntaxOf(program, file).statements.find(
          (statement) =>
            (ts.isInterfaceDeclaration(statement) ||
              ts.isTypeAliasDeclaration(statement) ||
              ts.isEnumDeclaration(statement)) &&
            statement.name.text === name,
        )
      : undefined;
    if (node) return { node, file };
    for (const path of files.size < MAX_FILES_SEARCHED ? importsOf(program, file) : []) {
      const imported = program.file(path);
      if (imported?.language === "typescript") files.add(imported);
    }
  }
  return undefined;
}

/** Looks through names, aliases and brackets. */
function resolve(program: Program, start: Located, depth = 0): Located {
  const ts = compiler();
  const { node, file } = start;
  let next: Located | undefined;
  if (ts.isTypeAliasDeclaration(node) || ts.isParenthesizedTypeNode(node)) next = { node: node.type, file };
  else if (ts.isTypeReferenceNode(node)) {
    const name = node.typeName.getText().replace(/^Networking\./, "");
    const [argument] = node.typeArguments ?? [];
    next = argument && TRANSPARENT.has(name) ? { node: argument, file } : declarationOf(program, file, name);
  }
  return next && depth < MAX_DEPTH ? resolve(program, next, depth + 1) : start;
}

function membersOf({ node, file }: Located): Map<string, Located> {
  const ts = compiler();
  const members = ts.isInterfaceDeclaration(node) || ts.isTypeLiteralNode(node) ? node.members : [];
  return new Map(
    members.map((member) => [
      member.name?.getText().replace(/["']/g, "") ?? "",
      { node: (ts.isPropertySignature(member) ? member.type : undefined) ?? member, file },
    ]),
  );
}

function shapeOf(program: Program, type: Compiler.Node | undefined, from: SourceFile, depth: number): Shape {
  if (!type || depth > MAX_DEPTH) return ANYTHING;
  const ts = compiler();
  const { node, file } = resolve(program, { node: type, file: from });
  const inner = (part: Compiler.Node | undefined): Shape => shapeOf(program, part, file, depth + 1);
  const keyword = ts.tokenToString(node.kind);
  if (keyword === "number") return { facts: ["typed", "number", "not-nan"] };
  if (keyword === "string") return { facts: ["typed", "string"] };
  if (keyword === "unknown" || keyword === "any") return ANYTHING;
  if (keyword === "boolean" || keyword === "undefined" || ts.isLiteralTypeNode(node) || ts.isEnumDeclaration(node))
    return ONE_OF_A_FEW;
  if (ts.isTypeOperatorNode(node))
    return node.operator === ts.SyntaxKind.KeyOfKeyword ? ONE_OF_A_FEW : inner(node.type);
  // `(typeof NAMES)[number]`
  if (ts.isIndexedAccessTypeNode(node) && node.objectType.getText().includes("typeof")) return ONE_OF_A_FEW;
  if (ts.isUnionTypeNode(node)) return unionOf(node.types.map(inner));
  if (ts.isArrayTypeNode(node)) return { ...TYPED, element: inner(node.elementType) };
  if (ts.isTypeReferenceNode(node)) {
    const name = node.typeName.getText();
    const [first, second] = node.typeArguments ?? [];
    if (LISTS.has(name)) return { ...TYPED, element: inner(first) };
    if (MAPS.has(name)) return { ...TYPED, key: inner(first), element: inner(second) };
    return name.startsWith("Enum.") ? ONE_OF_A_FEW : TYPED;
  }
  return {
    ...TYPED,
    fields: new Map([...membersOf({ node, file })].map(([name, field]) => [name, inner(field.node)])),
  };
}

function callAt(node: Compiler.Node, site: Site): Compiler.CallExpression | undefined {
  if (node.pos > site.start || node.end < site.end) return undefined;
  return compiler().isCallExpression(node) && node.end === site.end
    ? node
    : node.forEachChild((child) => callAt(child, site));
}

/** The guards of the event at `path`, in the network that is created at `site`. */
export function declaredParameters(program: Program, site: Site, path: readonly string[]): Shape[] {
  const { file } = site;
  const node = file.language === "typescript" ? callAt(syntaxOf(program, file), site)?.typeArguments?.[0] : undefined;
  let found = node && resolve(program, { node, file });
  for (const name of path) {
    const member = found && membersOf(found).get(name);
    found = member && resolve(program, member);
  }
  if (!found || !compiler().isFunctionLike(found.node)) return [];
  const declaredIn = found.file;
  return found.node.parameters.map((parameter) =>
    parameter.dotDotDotToken ? ANYTHING : shapeOf(program, parameter.type, declaredIn, 0),
  );
}
