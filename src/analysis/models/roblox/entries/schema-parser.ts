import { ANYTHING, ONE_OF_A_FEW, primitiveShape, TYPED, unionOf, type Shape } from "./shapes.js";

/** Reads the schema languages of Zap and Blink. What it does not understand guarantees nothing. */

const TOKEN = /--\[\[[^]*?(?:\]\]|$)|--.*|"[^"\n]*"|\.\.|-?\d+(?:\.\d+)?|\w+|\S/g;
const CLOSERS: Readonly<Record<string, string>> = { "{": "}", "(": ")", "[": "]", "<": ">" };
const MAX_NESTING = 40;
const MAX_DEPTH = 8;
/** Types can name each other, so the work on one event has a limit as well as its depth. */
const MAX_TYPES = 2_000;

/** A token, or what a pair of brackets holds. */
type Term = string | Group;
interface Group {
  readonly open: string;
  readonly terms: Term[];
}

export interface SchemaEvent {
  readonly name: string;
  readonly fromClient: boolean;
  readonly parameters: () => Shape[];
}

function termsOf(text: string): Term[] {
  const root: Group = { open: "", terms: [] };
  const open = [root];
  for (const [token] of text.matchAll(TOKEN)) {
    const current = open.at(-1) ?? root;
    if (token.startsWith("--")) continue;
    if (token === CLOSERS[current.open]) open.pop();
    else if (Object.hasOwn(CLOSERS, token) && open.length < MAX_NESTING) {
      const group = { open: token, terms: [] };
      current.terms.push(group);
      open.push(group);
    } else current.terms.push(token);
  }
  return root.terms;
}

function groupIn(terms: readonly Term[], open: string): Group | undefined {
  return terms.find((term): term is Group => typeof term !== "string" && term.open === open);
}

function split(terms: readonly Term[], separator: string): Term[][] {
  const parts: Term[][] = [[]];
  for (const term of terms) {
    if (term === separator) parts.push([]);
    else parts.at(-1)?.push(term);
  }
  return parts.filter((part) => part.length > 0);
}

function fieldsOf(group: Group | undefined): [string, Term[]][] {
  return split(group?.terms ?? [], ",").flatMap(([name, colon, ...type]) =>
    typeof name === "string" && colon === ":" ? [[name, type]] : [],
  );
}

/** Which ends of `(1..10)`, `(..10)` or `(5)` are given. */
function endsOf(range: Group | undefined): { low: boolean; high: boolean } {
  const terms = range?.terms ?? [];
  return { low: terms.length > 0 && terms[0] !== "..", high: terms.length > 0 && terms.at(-1) !== ".." };
}

class Schema {
  readonly events: SchemaEvent[] = [];
  private readonly types = new Map<string, Term[]>();
  private budget = 0;

  /** Zap asserts that a number is in its range, which NaN never is. Blink rejects what is outside, and NaN is not. */
  constructor(private readonly rangeStopsNaN: boolean) {}

  declare(terms: readonly Term[]): void {
    const starts = terms.flatMap((term, index) => {
      const keyword = /^(?:event|funct|function|type|namespace|scope|struct|enum|map|set|opt|option|import)$/;
      const declares = typeof term === "string" && keyword.test(term) && terms[index - 1] !== "=";
      return declares && typeof terms[index + 1] === "string" ? [index] : [];
    });
    starts.forEach((start, index) => {
      const [keyword, name, ...rest] = terms.slice(start, starts[index + 1]) as [string, string, ...Term[]];
      const body = rest.filter((term) => term !== "=" && term !== "export");
      if (keyword === "namespace" || keyword === "scope") this.declare(groupIn(body, "{")?.terms ?? []);
      else if (/^(?:event|funct)/.test(keyword)) this.declareEvent(name, groupIn(body, "{"));
      else this.types.set(name, keyword === "type" ? body : [keyword, ...body]);
    });
  }

  private declareEvent(name: string, body: Group | undefined): void {
    const fields = new Map(fieldsOf(body).map(([key, value]) => [key.toLowerCase(), value]));
    const data = fields.get("data") ?? fields.get("args") ?? [];
    const list = data.length === 1 ? groupIn(data, "(") : undefined;
    const types = list ? split(list.terms, ",").map((part) => (part[1] === ":" ? part.slice(2) : part)) : [data];
    const parameters = (): Shape[] => {
      this.budget = MAX_TYPES;
      return types.map((type) => this.shapeOf(type, 0));
    };
    this.events.push({ name, fromClient: fields.get("from")?.[0] !== "Server", parameters });
  }

  private shapeOf(spelled: readonly Term[], depth: number): Shape {
    if (depth > MAX_DEPTH || this.budget-- < 0) return ANYTHING;
    const inner = (type: readonly Term[] | undefined): Shape => this.shapeOf(type ?? [], depth + 1);
    const type = spelled.filter((term) => term !== "?");
    const options = split(type, "|");
    if (options.length > 1) return unionOf(options.map(inner));
    const length = groupIn(type.slice(-1), "[");
    if (length)
      return { facts: endsOf(length).high ? ["typed", "length-bound"] : ["typed"], element: inner(type.slice(0, -1)) };
    const [head] = type;
    if (typeof head !== "string") return inner(head?.terms);
    const body = groupIn(type, "{");
    if (head === "struct") return { ...TYPED, fields: new Map(fieldsOf(body).map(([key, of]) => [key, inner(of)])) };
    if (head === "enum" || head === "set")
      return head === "enum" && !groupIn(body?.terms ?? [], "{") ? ONE_OF_A_FEW : TYPED;
    if (head === "map")
      return { ...TYPED, key: inner(groupIn(body?.terms ?? [], "[")?.terms), element: inner(body?.terms.slice(2)) };
    const declared = this.types.get(type.findLast((term) => typeof term === "string") ?? head);
    return declared ? inner(declared) : this.inRange(primitiveShape(head), groupIn(type, "("));
  }

  private inRange({ facts }: Shape, range: Group | undefined): Shape {
    const { low, high } = endsOf(range);
    const all = [...facts];
    if (facts.includes("string") && high) all.push("length-bound");
    if (facts.includes("number")) {
      if (low) all.push("lower-bound");
      if (high) all.push("upper-bound");
      if ((low || high) && this.rangeStopsNaN) all.push("not-nan");
    }
    return { facts: all };
  }
}

/** The events of several files in one language, which may use each other's types. */
export function parseSchemas(texts: readonly string[], language: "zap" | "blink"): SchemaEvent[] {
  const schema = new Schema(language === "zap");
  for (const text of texts) schema.declare(termsOf(text));
  return schema.events;
}
