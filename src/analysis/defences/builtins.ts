import type { Site } from "../source-file.js";
import { contains, equals, truthOf, verdict } from "./conditions.js";
import { not, or, and } from "./formula.js";
import { combine, concatenation, constant, HOLE, list, unknown, type Term } from "./terms.js";

export interface Invocation {
  /** The callee as written, with at most one receiver: `os.replace`. */
  readonly name: string;
  readonly method: string;
  readonly receiver: Term | undefined;
  readonly args: readonly Term[];
  readonly named: ReadonlyMap<string, Term>;
  readonly site: Site;
}

const COLLECTION =
  /^(?:Set|set|frozenset|tuple|list|sorted|pairs|ipairs|(?:Object|table)\.freeze|Array\.from|MappingProxyType)$/;
const NUMBER = /^(?:parseInt|parseFloat|Number|int|float|tonumber)$/;
const TEXT = /^(?:String|str|tostring)$/;
/** A setting read by name, with its default second. */
const SETTING = /(?:environ\.get|getenv|env\w*)$|^_?env|Env[A-Z]/i;
const CONSTANT_TIME = /^(?:timingSafeEqual|compare_digest)$/;

function converted(call: Invocation, first: Term): Term | undefined {
  const { name, method, site } = call;
  if (COLLECTION.test(name)) return first;
  if (NUMBER.test(method))
    return first.value === undefined ? first : { ...constant(Number(first.value), first.site), names: first.names };
  if (TEXT.test(name)) return first.value === undefined ? first : constant(String(first.value), first.site);
  if (name === "bool" || name === "Boolean") return verdict(truthOf(first), "truth", [first], site);
  if (name === "len") return combine("length", [first], site, { names: ["length", ...first.names] });
  if (name === "re.compile" || name === "RegExp") return combine("pattern", [first], site);
  return undefined;
}

const PLAIN_CHARACTER = String.raw`(?:\\[^\w]|[^\\^$.|?*+()[\]{}])`;
const PLAIN_PATTERN = new RegExp(`^${PLAIN_CHARACTER}+(?:\\|${PLAIN_CHARACTER}+)*$`);

/** The texts that a pattern looks for, if it only lists some: `/\.\.|~/` is two tests of containment. */
function plainAlternatives(pattern: Term): string[] | undefined {
  const [source, flags] = pattern.operator === "pattern" ? pattern.parts : [pattern];
  if (typeof source?.value !== "string" || flags?.value || !PLAIN_PATTERN.test(source.value)) return undefined;
  return source.value.match(new RegExp(`${PLAIN_CHARACTER}+`, "g"))?.map((text) => text.replace(/\\(.)/g, "$1"));
}

/** The default of a setting that a call reads by name. */
export function defaultOf({ name, args, named }: Invocation): Term | undefined {
  const fallback = args[1] ?? named.get("default");
  return SETTING.test(name) && fallback?.value !== undefined ? fallback : undefined;
}

/** The meaning of a call that only converts, compares or looks up. Nothing for any other. */
export function builtin(call: Invocation): Term | undefined {
  const { name, method, receiver, args, site } = call;
  const [first, second] = args;
  if (!first) return COLLECTION.test(name) ? list([], false, site) : undefined;
  const fallback = defaultOf(call);
  if (fallback) return fallback;
  if (name === "float" && /^inf/i.test(first.text ?? "")) return constant(Infinity, site);
  if (name === "table.find" && second) return verdict(contains(first, second, site), "in", [second, first], site);
  if (receiver && !second && (method === "includes" || method === "has"))
    return verdict(contains(receiver, first, site), "in", [first, receiver], site);
  if (receiver && !second && method === "equals")
    return verdict(equals(receiver, first, site), "==", [receiver, first], site);
  if (second && CONSTANT_TIME.test(method)) return verdict(equals(first, second, site), "==", args, site);
  const [pattern, subject] =
    name === "re.search" && args.length === 2
      ? [first, second]
      : method === "test" || method === "search"
        ? [receiver?.operator === "pattern" ? receiver : undefined, first]
        : [];
  const sought = pattern && plainAlternatives(pattern);
  if (sought && subject)
    return verdict(or(...sought.map((text) => contains(subject, constant(text, site), site))), "in", [subject], site);
  const element = first.operator === "map" ? first.parts[0] : undefined;
  if (element && name === "any")
    return combine(name, args, site, { truth: and(first.filtered, truthOf(element)), filtered: true });
  if (element && name === "next" && second?.value === null)
    return combine(name, args, site, { truth: first.filtered, filtered: true });
  if (element && name === "all")
    return combine(name, args, site, { truth: or(not(first.filtered), truthOf(element)), filtered: true });
  if (first.items && !first.open && (name === "any" || name === "all"))
    return verdict((name === "any" ? or : and)(...first.items.map((item) => truthOf(item))), name, args, site);
  if (method === "concat" && receiver?.items && first.items)
    return list([...receiver.items, ...first.items], true, site);
  const [pieces, separator] = receiver?.items ? [receiver, first] : [first, receiver];
  if (method === "join" && pieces.items?.length && separator?.text !== undefined) {
    const items = pieces.open
      ? [...pieces.items, ...(pieces.spreads ?? [unknown(HOLE, site)]).map((rest) => ({ ...rest, text: undefined }))]
      : pieces.items;
    return concatenation(
      items.flatMap((item, index) => (index > 0 ? [separator, item] : [item])),
      pieces.site,
    );
  }
  return converted(call, first);
}
