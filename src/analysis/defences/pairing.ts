import type { FunctionExpr, Variable } from "../../languages/form.js";
import type { Change } from "../change.js";
import { isOwnCode } from "../file-roles.js";
import { isProductCode } from "../linking/importers.js";
import type { Program } from "../program.js";
import {
  lastPart,
  mentionsIn,
  outlineOf,
  sourceOf,
  writtenName,
  type Definition,
  type Outline,
} from "./definitions.js";
import { matchUp, overlap } from "./similarity.js";

/** The share of words that two functions must have in common to be one, renamed. */
const RENAME_SIMILARITY = 0.6;
const MAX_USER_FILES = 20;

export interface Pair {
  readonly base: Definition;
  readonly head: Definition;
}

/** The functions that a change touches. A file's top level counts as one. */
export interface Pairing {
  /** Functions on both sides that were edited, or that use a constant that was. */
  readonly edited: readonly Pair[];
  readonly added: readonly Definition[];
  readonly deleted: readonly Definition[];
  /** For each function, parameter or top-level variable that was renamed, its name in the base. */
  readonly oldNames: ReadonlyMap<FunctionExpr | Variable, string>;
  readonly editedConstants: ReadonlySet<string>;
}

const wordsIn = (definition: Definition): Set<string> => new Set(sourceOf(definition).match(/\w+/g));

function constantsOf({ file, values, members }: Outline): Map<string, string> {
  const named = [...[...values].map(([{ name }, value]) => [name, value] as const), ...members];
  const constants = named.filter(([, { kind }]) => kind !== "function" && kind !== "class");
  return new Map(constants.map(([name, { start, end }]) => [lastPart(name), file.text.slice(start, end)]));
}

/** Names that vanished are given, in order, to those that appeared in their place. */
function noteRenames(
  before: readonly Variable[],
  after: readonly Variable[],
  into: Map<FunctionExpr | Variable, string>,
): void {
  const missingFrom = (others: readonly Variable[]): ((variable: Variable) => boolean) => {
    const names = new Set(others.map(({ name }) => name));
    return ({ name }) => !names.has(name);
  };
  const [gone, fresh] = [before.filter(missingFrom(after)), after.filter(missingFrom(before))];
  if (gone.length === fresh.length) fresh.forEach((variable, index) => into.set(variable, gone[index]?.name ?? ""));
}

function stateOf({ module }: Outline): Variable[] {
  return module.main.body.flatMap((statement) =>
    statement.kind === "assign" && statement.values[0]?.value.kind !== "function"
      ? statement.targets.flatMap((target) => (target.kind === "name" && writtenName(target) ? [target.variable] : []))
      : [],
  );
}

/** The unchanged files that mention one of the edited constants. */
function usersOf(change: Change, constants: ReadonlyMap<string, Outline>): string[] {
  const shared = [...constants].filter(([name]) => /^[A-Z][A-Z\d_]{3,}$/.test(name));
  const extensions = new Set(shared.map(([, { file }]) => file.path.slice(file.path.lastIndexOf("."))));
  const paths = change.head.paths.filter(
    (path) => extensions.has(path.slice(path.lastIndexOf("."))) && !change.fileAt(path) && isOwnCode(path),
  );
  change.head.preload(paths);
  return paths
    .filter((path) => shared.some(([name]) => change.head.file(path)?.text.includes(name)))
    .slice(0, MAX_USER_FILES);
}

export function pairFunctions(change: Change): Pairing {
  const runs = (path: string): boolean => isOwnCode(path) || isProductCode(change.head, change.newPathOf(path));
  const open = (program: Program, path: string | undefined): Outline | undefined =>
    path !== undefined && runs(path) ? outlineOf(program, path) : undefined;
  const files = change.files
    .filter(({ path, status }) => status === "deleted" || !change.head.problemWith(path))
    .map(({ path, oldPath }) => ({ base: open(change.base, oldPath), head: open(change.head, path) }));
  const constants = new Map<string, Outline>();
  const oldNames = new Map<FunctionExpr | Variable, string>();
  for (const { base, head } of files) {
    if (!base || !head) continue;
    const before = constantsOf(base);
    for (const [name, text] of constantsOf(head)) if ((before.get(name) ?? text) !== text) constants.set(name, head);
    noteRenames(stateOf(base), stateOf(head), oldNames);
  }
  for (const path of usersOf(change, constants))
    files.push({ base: open(change.base, path), head: open(change.head, path) });

  const similarity = (a: Definition, b: Definition): number => overlap(wordsIn(a), wordsIn(b));
  const pairs: Pair[] = [];
  const left = { base: [] as Definition[], head: [] as Definition[] };
  for (const { base, head } of files) {
    if (base && head)
      pairs.push({
        base: { file: base.file, form: base.module.main },
        head: { file: head.file, form: head.module.main },
      });
    const matched = matchUp(base?.functions ?? [], head?.functions ?? [], [
      { by: (definition) => `${definition.form.name} ${sourceOf(definition)}` },
      { by: ({ form }) => form.name, score: similarity },
    ]);
    pairs.push(...matched.pairs);
    left.base.push(...matched.base);
    left.head.push(...matched.head);
  }
  const moved = matchUp(left.base, left.head, [
    {
      by: ({ file, form }) => `${file.language} ${lastPart(form.name)}`,
      score: similarity,
      least: RENAME_SIMILARITY / 2,
    },
    { by: ({ file }) => file.language ?? "", score: similarity, least: RENAME_SIMILARITY },
  ]);
  for (const { base, head } of moved.pairs) oldNames.set(head.form, lastPart(base.form.name));

  const usesConstant = ({ form }: Definition): boolean =>
    constants.size > 0 && [...mentionsIn(form).keys()].some((name) => constants.has(name));
  const edited = [...pairs, ...moved.pairs].filter(
    ({ base, head }) => sourceOf(base) !== sourceOf(head) || usesConstant(head),
  );
  const parameters = ({ form }: Definition): Variable[] => form.params.map(({ variable }) => variable);
  for (const { base, head } of edited) noteRenames(parameters(base), parameters(head), oldNames);
  return { edited, added: moved.head, deleted: moved.base, oldNames, editedConstants: new Set(constants.keys()) };
}
