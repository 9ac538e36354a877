import { RegExpParser, type AST } from "@eslint-community/regexpp";
import type { PatternValue } from "../../flow/values.js";

/** What a regular expression lets through. Only its single-character parts are ever run, so none can stall a review. */

type Atom = AST.Character | AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;
type Branches = readonly AST.Alternative[];

const parser = new RegExpParser();
const parsed = new WeakMap<PatternValue, Branches | undefined>();

function withoutPythonSyntax(source: string): string {
  return source
    .replace(/^\(\?[aiLmsux]+\)/, "")
    .replaceAll("(?P<", "(?<")
    .replace(/\\[\s\S]/g, (escape) => ({ "\\A": "^", "\\Z": "$", "\\z": "$" })[escape] ?? escape);
}

function branchesOf(pattern: PatternValue): Branches | undefined {
  if (!parsed.has(pattern)) {
    const source = withoutPythonSyntax(pattern.source);
    try {
      const unicode = /\\p\{/.test(source);
      parsed.set(pattern, parser.parsePattern(source, 0, source.length, { unicode }).alternatives);
    } catch {
      // A pattern that cannot be read proves nothing.
      parsed.set(pattern, undefined);
    }
  }
  return parsed.get(pattern);
}

const isAtom = (element: AST.Element): element is Atom => element.type.includes("Character");
const isGroup = (element: AST.Element): element is AST.Group | AST.CapturingGroup => element.type.endsWith("Group");
const isEdge = (element: AST.Element | undefined, kind: "start" | "end"): boolean =>
  element?.type === "Assertion" && element.kind === kind;

function atomMatches(atom: Atom, character: string): boolean {
  if (atom.type === "Character") return atom.value === character.codePointAt(0);
  return new RegExp(atom.raw, /\\p\{/.test(atom.raw) ? "u" : "").test(character);
}

/** For each length of a token's start that has been read, the lengths that can have been read after an element. */
type Progress = readonly ReadonlySet<number>[];

const progressOver = (token: string, from: (length: number) => Iterable<number>): Progress =>
  Array.from({ length: token.length + 1 }, (_, length) => new Set(from(length)));

const either = (token: string, ways: readonly Progress[]): Progress =>
  progressOver(token, (length) => ways.flatMap((way) => [...(way[length] ?? [])]));

const inTurn = (token: string, steps: readonly Progress[]): Progress =>
  steps.reduce(
    (sofar, step) =>
      progressOver(token, (length) => [...(sofar[length] ?? [])].flatMap((read) => [...(step[read] ?? [])])),
    progressOver(token, (length) => [length]),
  );

function progressOf(element: AST.Element, token: string): Progress {
  if (isAtom(element)) {
    return progressOver(token, (length) => {
      if (length === token.length) return [length];
      return atomMatches(element, token.charAt(length)) ? [0, length + 1] : [0];
    });
  }
  if (isGroup(element)) return progressThrough(element.alternatives, token);
  if (element.type !== "Quantifier") return inTurn(token, []);
  const once = progressOf(element.element, token);
  const counts = Array.from({ length: Math.min(element.max, token.length) + 1 }, (_, count) => count);
  return either(
    token,
    counts.slice(Math.min(element.min, 1)).map((count) => inTurn(token, Array<Progress>(count).fill(once))),
  );
}

function progressThrough(branches: Branches, token: string): Progress {
  return either(
    token,
    branches.map(({ elements }) =>
      inTurn(
        token,
        elements.map((element) => progressOf(element, token)),
      ),
    ),
  );
}

function isOptional(element: AST.Element): boolean {
  if (element.type === "Quantifier") return element.min === 0 || isOptional(element.element);
  return isGroup(element) ? element.alternatives.some(({ elements }) => elements.every(isOptional)) : !isAtom(element);
}

function canStart(elements: readonly AST.Element[], character: string): boolean {
  for (const element of elements) {
    const inner = element.type === "Quantifier" ? element.element : element;
    if (inner.type === "Assertion" && inner.kind === "lookahead" && inner.negate) {
      if (inner.alternatives.some((branch) => spells(branch.elements, character))) return false;
    } else if (isGroup(inner)) {
      if (inner.alternatives.some((branch) => canStart(branch.elements, character))) return true;
    } else if (isAtom(inner) && atomMatches(inner, character)) return true;
    if (!isOptional(element)) return false;
  }
  return false;
}

function isAnchored(branches: Branches, edge: "start" | "end"): boolean {
  return branches.every(({ elements }) => {
    const outermost = elements.at(edge === "start" ? 0 : -1);
    return isEdge(outermost, edge) || (!!outermost && isGroup(outermost) && isAnchored(outermost.alternatives, edge));
  });
}

/** Whether the elements match the start of `text`, whatever surrounds it. */
function spells(elements: readonly AST.Element[], text: string): boolean {
  const [first, ...rest] = elements;
  if (!first) return true;
  if (first.type !== "Assertion" && isOptional(first)) return spells(rest, text);
  if (isGroup(first)) return first.alternatives.some((branch) => spells([...branch.elements, ...rest], text));
  if (first.type === "Quantifier") {
    return first.min <= text.length && spells([...Array<AST.Element>(first.min).fill(first.element), ...rest], text);
  }
  return isAtom(first) && text !== "" && atomMatches(first, text.charAt(0)) && spells(rest, text.slice(1));
}

/** Whether the part of a text that the pattern matches can hold `token`. */
export function matchCanHold(pattern: PatternValue, token: string): boolean {
  const branches = branchesOf(pattern);
  return !branches || (progressThrough(branches, token)[0]?.has(token.length) ?? true);
}

/** Whether the pattern must match a text from its first character to its last. */
function coversAll(pattern: PatternValue): boolean {
  const branches = branchesOf(pattern);
  return !!branches && !pattern.flags.includes("m") && isAnchored(branches, "start") && isAnchored(branches, "end");
}

/** Whether a text that passes the pattern can hold `token`. */
export function allows(pattern: PatternValue, token: string): boolean {
  return !coversAll(pattern) || matchCanHold(pattern, token);
}

/** Whether a text that passes the pattern can start with `character`. */
export function allowsFirst(pattern: PatternValue, character: string): boolean {
  const branches = branchesOf(pattern);
  if (!branches || pattern.flags.includes("m") || !isAnchored(branches, "start")) return true;
  return branches.some(({ elements }) => canStart(elements, character));
}

/** Whether the pattern is found in every text that holds `token` or, with `leading`, that starts with it. */
export function detects(pattern: PatternValue, token: string, leading = false): boolean {
  return (branchesOf(pattern) ?? []).some(({ elements }) => {
    const rest = leading && isEdge(elements[0], "start") ? elements.slice(1) : elements;
    return [...token].some((_, from) => spells(rest, token.slice(from))) && !rest.every(isOptional);
  });
}
