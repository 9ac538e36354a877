import { listFacts, type Fact } from "../analysis/flow/facts.js";
import { candidatesOf, constantOf, contentsOf, stringOf } from "../analysis/flow/resolve.js";
import type { Event } from "../analysis/flow/run.js";
import { conditionsOf, partsOf, termsOf } from "../analysis/flow/terms.js";
import { isInput, type Value } from "../analysis/flow/values.js";
import { textOf, type Site } from "../analysis/source-file.js";
import type { Literal } from "../languages/form.js";
import { Spelled, type Data } from "./data.js";
import { ITEM, type Field, type Inputs } from "./inputs.js";
import { textMatching } from "./pattern-sample.js";

/** Finds, for each argument, a value that passes the tests on the way to an event. */

const PLAIN = "test";
const MAX_PADDING = 200;
/** Each pair of them is tried. */
const MAX_WORDS = 24;
const PLAYER = 'game:GetService("Players"):GetPlayers()[1]';
const OF_PLAYERS = /^(?:Kick|Character|UserId|Backpack|leaderstats|LoadCharacter|GetRankInGroup)$/;
const ROBLOX_VALUES: Readonly<Record<string, string>> = {
  Vector3: "Vector3.new(1, 1, 1)",
  CFrame: "CFrame.new(1, 1, 1)",
  Color3: "Color3.new(1, 1, 1)",
  Instance: 'workspace:FindFirstChildWhichIsA("Model")',
};
const FORMATS: readonly (readonly [RegExp, string])[] = [
  [/uuid|guid/i, "00000000-0000-4000-8000-000000000000"],
  [/email/i, "test@example.com"],
  [/\b(?:any|http)?url\b/i, "https://example.com/"],
  [/datetime/i, "2020-01-01T00:00:00Z"],
  [/\bdate\b/i, "2020-01-01"],
];

/** A table's keys, or a list's items. */
function optionsIn(table: Value): Literal[] {
  const own = constantOf(table);
  if (own !== undefined) return [own];
  return candidatesOf(table)
    .flatMap((owner) => {
      if (owner.kind === "result")
        return owner.call.args.slice(0, 1).flatMap((arg) => (arg.kind === "object" ? optionsIn(arg) : []));
      const items = owner.kind === "object" ? owner.items.map(({ value }) => constantOf(value)) : [];
      return items.length > 0 ? items : contentsOf(owner).map(({ key }) => constantOf(key));
    })
    .filter((option) => option !== undefined);
}

/** A schema's code, with the calls that refine it: `z.number().min(5)`. */
function withChain(site: Site): string {
  const after = site.file.text.slice(site.end, site.end + MAX_PADDING);
  return textOf(site) + (/^(?:\s*\.\w+\([^()]*\))*/.exec(after)?.[0] ?? "");
}

const OPERATIONS: Readonly<Partial<Record<string, (a: Literal, b: Literal) => Literal>>> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => Number(a) < Number(b),
  "<=": (a, b) => Number(a) <= Number(b),
  ">": (a, b) => Number(a) > Number(b),
  ">=": (a, b) => Number(a) >= Number(b),
  "%": (a, b) => Number(a) % Number(b),
  "-": (a, b) => Number(a) - Number(b),
  "*": (a, b) => Number(a) * Number(b),
  not: (a) => !a,
  length: (a) => String(a).length,
  typeof: (a) => typeof a,
  startswith: (a, b) => String(a).startsWith(String(b)),
  endswith: (a, b) => String(a).endsWith(String(b)),
  includes: (a, b) => String(a).includes(String(b)),
};

/** What `value` comes to where the field is `given`. Nothing if that depends on more. */
function evaluate(value: Value, field: Field, given: Literal, depth = 0): Literal | undefined {
  if (field.values.has(value)) return given;
  if (!isInput(value) && value.marks === 0) return constantOf(value);
  const call = value.kind === "result" ? value.call : undefined;
  const name =
    value.kind === "operation"
      ? value.operator
      : value.kind === "member"
        ? stringOf(value.key)
        : call?.method.toLowerCase();
  const parts = call ? [call.receiver ?? [], call.args].flat() : partsOf(value);
  const operands = depth < 8 ? parts.map((part) => evaluate(part, field, given, depth + 1)) : [undefined];
  const operation = name !== undefined && Object.hasOwn(OPERATIONS, name) ? OPERATIONS[name] : undefined;
  return operands.includes(undefined) ? undefined : operation?.(operands[0] ?? null, operands[1] ?? null);
}

export class Witness {
  private readonly isGame: boolean;
  private readonly facts: readonly Fact[];
  private readonly conditions: ReturnType<typeof conditionsOf>;

  /** `fixed` holds the fields whose values the attack chooses. */
  constructor(
    private readonly inputs: Inputs,
    { facts, run }: Event,
    private readonly fixed: ReadonlyMap<Field | undefined, Data>,
  ) {
    this.isGame = run.entry?.kind === "remote";
    this.facts = listFacts(facts);
    this.conditions = conditionsOf(facts);
  }

  /** Nothing where the way needs the field to be absent. */
  valueOf(field: Field, name = ""): Data | undefined {
    const facts = this.facts.filter(({ subject }) => subject && field.values.has(subject));
    const type = Object.keys(ROBLOX_VALUES).find((each) => facts.some((fact) => fact.name === each));
    const item = field.fields.size === 1 ? field.fields.get(ITEM) : undefined;
    if (this.fixed.has(field)) return this.fixed.get(field);
    const members = [...field.fields.keys(), ...this.methodsOf(field)];
    if (members.some((member) => OF_PLAYERS.test(member)) && (type ?? this.isGame)) return new Spelled(PLAYER);
    // In a game, only an instance has methods with capitals.
    const isInstance = this.isGame && this.methodsOf(field).some((method) => /^[A-Z]/.test(method));
    if (type ?? isInstance) return new Spelled(ROBLOX_VALUES[type ?? "Instance"] ?? PLAYER);
    if (facts.some((fact) => fact.name === "false")) return undefined;
    if (facts.some((fact) => fact.name === "string")) return this.literalFor(field, facts, name);
    if (item) return [this.valueOf(item) ?? PLAIN];
    return field.fields.size > 0 ? this.recordOf(field) : this.literalFor(field, facts, name);
  }

  recordOf({ fields }: Field): Record<string, Data> {
    return Object.fromEntries(
      [...fields].flatMap(([key, field]) => {
        const value = key === ITEM ? undefined : this.valueOf(field, key);
        return value === undefined ? [] : [[key, value]];
      }),
    );
  }

  private methodsOf({ values }: Field): string[] {
    return [...this.inputs.methods].flatMap(
      (method) => (method.kind === "member" && values.has(method.object) && stringOf(method.key)) || [],
    );
  }

  private literalFor(field: Field, facts: readonly Fact[], name: string): Literal {
    const has = (...names: string[]): boolean => facts.some((fact) => names.includes(fact.name));
    const uses = [...this.inputs.seen].filter((value) => partsOf(value).some((part) => field.values.has(part)));
    const tables = [
      ...facts.flatMap(({ name: kind, other }) => (kind === "allow-listed" && other ? other : [])),
      ...uses.flatMap((use) => (use.kind === "member" && field.values.has(use.key) ? use.object : [])),
    ];
    const tests = this.conditions.filter(({ subject }) => termsOf(subject).some((term) => field.values.has(term)));
    const mentioned = [...new Set(tests.flatMap(({ subject }) => termsOf(subject).map((term) => constantOf(term))))];
    // A schema's limits are in no test, so they are read where it is written.
    const declared = facts
      .flatMap(({ name: kind, site }) => (kind === "typed" && site ? withChain(site) : []))
      .join(" ");
    const least =
      Number(/\b(?:min|min_?length|minimum|length|gte?|ge)\W{1,3}(\d+)/i.exec(declared)?.[1] ?? 0) +
      Number(/\bgt\W/.test(declared));
    const limits = mentioned
      .filter((each) => typeof each === "number")
      .flatMap((limit) => [limit, limit + 1, limit - 1]);
    const isCounted = uses.some((use) => use.kind === "operation" && /^[-*/%<>]/.test(use.operator));
    const isNumber = has("number", "integer") || (!has("string") && (isCounted || /(?:^|_)id$|[a-z]Id$/.test(name)));
    const words = mentioned.filter((each) => typeof each === "string").slice(0, MAX_WORDS);
    const texts = [
      ...FORMATS.flatMap(([format, text]) => (has("matches") && format.test(declared) ? text : [])),
      ...facts.flatMap(({ other }) => (other?.kind === "pattern" ? (textMatching(other.source) ?? []) : [])),
      ...[least, ...limits].map((length) => PLAIN.padEnd(Math.min(length, MAX_PADDING), "x")),
      ...words.flatMap((word) => [word + PLAIN, PLAIN + word, ...words.map((end) => word + PLAIN + end)]),
      "a",
    ];
    const isFlag = facts.some(({ name: kind, other }) => kind === "allow-listed" && !other);
    const candidates = [
      ...tables.flatMap(optionsIn),
      ...(isFlag ? [false, true] : []),
      ...(isNumber ? [Math.max(1, least), ...limits] : texts),
    ];
    const passes = (given: Literal): boolean =>
      tests.every(({ subject, holds }) => {
        const outcome = evaluate(subject, field, given);
        return outcome === undefined || Boolean(outcome) === holds;
      });
    return candidates.find(passes) ?? candidates[0] ?? PLAIN;
  }
}
