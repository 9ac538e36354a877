import { createHash } from "node:crypto";
import type { Literal } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import type { Definition } from "./definitions.js";
import { and, type Formula } from "./formula.js";
import type { Query } from "./rows.js";
import type { Safeguard } from "./safeguards.js";

const MAX_KEY_LENGTH = 240;
const MAX_NAMES = 12;
const MAX_NAME_LENGTH = 48;
const MAX_USES = 8;
/** Stands in a text for a part that is not known. */
export const HOLE = "\u0000";

/** One appearance of a safeguard in the code. */
export interface Use {
  readonly safeguard: Safeguard;
  readonly name: string;
  readonly site: Site;
  readonly when: Formula;
  /** The code that runs under it: a `with` block, or the call with its callback. */
  readonly scope: Site;
}

/** An expression with its local variables and constants replaced by what they hold. */
export interface Term {
  /** Equal for expressions that mean the same. */
  readonly key: string;
  readonly site: Site;
  /** The member, function or variable that it is last known by. */
  readonly tip: string;
  /** The identifiers and short texts on its surface, which say what it is about. */
  readonly names: readonly string[];
  readonly operator?: string;
  readonly parts: readonly Term[];
  /** A constant, or the default of a setting that the environment can override. */
  readonly value?: Literal;
  readonly text?: string;
  readonly items?: readonly Term[];
  readonly fields?: ReadonlyMap<string, Term>;
  /** A list with further items that are not known. */
  readonly open?: boolean;
  /** What is spread into an open list. */
  readonly spreads?: readonly Term[];
  readonly truth?: Formula;
  readonly options?: readonly { readonly when: Formula; readonly term: Term }[];
  readonly definition?: Definition;
  /** The file whose exports are its members. */
  readonly module?: string;
  /** For a caught error: those that the code itself may have thrown. */
  readonly thrown?: Term["options"];
  /** The query that it builds, or is the result of. */
  readonly query?: Query;
  /** The safeguards that it went through. */
  readonly via: readonly Use[];
  /** What a filter has established of it. */
  readonly filtered: Formula;
}

type Details = Partial<Omit<Term, "key" | "site" | "parts">>;

export function term(key: string, site: Site, parts: readonly Term[] = [], details: Details = {}): Term {
  return {
    via: [...new Set(parts.flatMap(({ via }) => via))].slice(-MAX_USES),
    filtered: and(...parts.map(({ filtered }) => filtered)),
    ...details,
    tip: details.tip ?? "",
    names: [...new Set(details.names ?? parts.flatMap(({ names }) => names))].slice(0, MAX_NAMES),
    key: key.length > MAX_KEY_LENGTH ? createHash("sha256").update(key).digest("base64") : key,
    site,
    parts,
  };
}

export function constant(value: Literal, site: Site): Term {
  const text = typeof value === "string" ? value : undefined;
  return term(JSON.stringify(value), site, [], {
    value,
    text,
    names: text && text.length <= MAX_NAME_LENGTH ? [text] : [],
  });
}

/** A value known only by its name: a parameter, a global, a variable that others can change. */
export function unknown(name: string, site: Site, key = name): Term {
  return term(key, site, [], { tip: name, names: [name], operator: "name" });
}

export function combine(operator: string, parts: readonly Term[], site: Site, details: Details = {}): Term {
  const keys = parts.map(({ key }) => key);
  const commutes = operator === "|" || operator === "&" || operator === "*";
  return term(`${operator}(${(commutes ? keys.sort() : keys).join(",")})`, site, parts, { operator, ...details });
}

/** The same value, as read through a variable. */
export function called(name: string, held: Term): Term {
  if (!name || held.names[0] === name) return held;
  return { ...held, tip: held.tip || name, names: [name, ...held.names].slice(0, MAX_NAMES) };
}

export function member(object: Term, name: string, site: Site): Term {
  const names = [name, ...object.names.slice(0, 1)];
  if (object.options?.every((option) => option.term.operator === "record")) {
    const fieldOf = ({ fields }: Term): Term => fields?.get(name) ?? constant(null, site);
    return called(
      name,
      choice(
        object.options.map(({ when, term }) => ({ when, term: fieldOf(term) })),
        site,
      ),
    );
  }
  const field = object.fields?.get(name);
  // A field that starts as 0, false or empty is state, and is changed later.
  if (
    field &&
    (field.value || field.items?.length || field.fields?.size || field.definition || field.value === undefined)
  )
    return { ...field, names: [...names, ...field.names].slice(0, MAX_NAMES) };
  return term(`${object.key}.${name}`, site, [object], { operator: ".", tip: name, names });
}

/** Any one item of a collection. */
export function itemOf(collection: Term, site: Site): Term {
  return combine("each", [collection], site, { names: collection.names.slice(0, 2) });
}

export function list(items: readonly Term[], open: boolean, site: Site): Term {
  return combine("list", items, site, { items, open });
}

export function spreadList(items: readonly Term[], spreads: readonly Term[], site: Site): Term {
  return { ...list(items, true, site), key: combine("list", [...items, ...spreads], site).key, spreads };
}

export function record(fields: ReadonlyMap<string, Term>, site: Site): Term {
  const entries = [...fields].map(([name, { key }]) => `${name}:${key}`);
  const parts = [...fields.values()];
  return term(`{${entries.sort().join(",")}}`, site, parts, {
    operator: "record",
    fields,
    names: [...fields].flatMap(([name, { names }]) => [name, ...names.slice(0, 1)]),
  });
}

export function concatenation(parts: readonly Term[], site: Site): Term {
  const text = parts.map((part) => part.text ?? (typeof part.value === "number" ? String(part.value) : HOLE)).join("");
  if (!text.includes(HOLE)) return { ...constant(text, site), parts, via: parts.flatMap(({ via }) => via) };
  return combine("concat", parts, site, { text });
}

const MAX_OPTIONS = 8;

/** One of several values, each with the condition under which it is the one. */
export function choice(all: NonNullable<Term["options"]>, site: Site): Term {
  const options = all.filter(({ when }) => when !== false);
  const terms = [...new Map(options.map((option) => [option.term.key, option.term])).values()];
  const [first] = terms;
  if (!first) return constant(null, site);
  if (terms.length === 1) return first;
  const sorted = terms.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  // What is appended to a text under a condition leaves its start known.
  const stem = terms.find(
    ({ text }) => text && terms.every((other) => other.text?.startsWith(text.replace(/\0$/, ""))),
  );
  const shortest = terms.every(({ items }) => items)
    ? terms.toSorted((a, b) => a.parts.length - b.parts.length)[0]
    : undefined;
  return combine("choice", sorted, site, {
    items: shortest?.items?.filter(({ key }) => terms.every(({ parts }) => parts.some((part) => part.key === key))),
    open: true,
    options: options.length <= MAX_OPTIONS ? options : undefined,
    text: stem && `${stem.text?.replace(/\0$/, "")}${HOLE}`,
    filtered: true,
  });
}

export const hasAlternatives = ({ operator = "" }: Term): boolean => ["choice", "or", "??"].includes(operator);

/** The values that a term may take: itself, or each side of its fallbacks and choices. */
export function alternativesOf(value: Term, depth = 3): readonly Term[] {
  const splits = depth > 0 && hasAlternatives(value);
  return splits ? value.parts.flatMap((part) => alternativesOf(part, depth - 1)) : [value];
}

/** A term and what it is made of, to a depth that keeps the work small. */
export function piecesOf(value: Term, depth = 4): Term[] {
  const pieces = new Set([value]);
  for (let level = 0, last = [value]; level < depth; level++) {
    last = [...new Set(last.flatMap(({ parts }) => parts))].filter((part) => !pieces.has(part));
    for (const part of last) pieces.add(part);
  }
  return [...pieces];
}
