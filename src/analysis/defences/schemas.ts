import type { Slot } from "./lost-values.js";
import type { Term } from "./terms.js";
import { quote, type Loss } from "./weakening.js";

const CONSTRAINTS = new Set([
  "max",
  "regex",
  "enum",
  "literal",
  "int",
  "uuid",
  "url",
  "strict",
  "strictObject",
  "refine",
  "positive",
  "nonnegative",
  "lte",
]);
const OPEN = new Set(["any", "unknown", "passthrough", "loose", "looseObject"]);
const PYDANTIC_CONSTRAINTS = new Set(["max_length", "pattern", "le", "lt", "max_items"]);
const TOOL_LIBRARY = /modelcontextprotocol|fastmcp|\bmcp\b/i;

/** The calls of a Zod chain, or nothing for any other value. */
function chainOf(value: Term): string[] | undefined {
  const methods: string[] = [];
  let link: Term | undefined = value;
  for (; link?.operator === "call"; link = link.parts[0]) methods.push(link.tip);
  return link?.names.some((name) => name === "z" || name === "zod") && methods.length > 0 ? methods : undefined;
}

/** A tool's schema that accepts more than it did. */
export function lostConstraints({ name, before, after, base }: Slot): Pick<Loss, "topic" | "now"> | undefined {
  const [olds, news] = [chainOf(before), after && chainOf(after)];
  let lost: string | undefined;
  if (olds && news) {
    const replaced = news.some((method) => CONSTRAINTS.has(method) && !olds.includes(method)) || news.includes("union");
    const dropped = replaced ? undefined : olds.find((method) => CONSTRAINTS.has(method) && !news.includes(method));
    lost = dropped ?? (news.some((method) => OPEN.has(method) && !olds.includes(method)) ? olds.at(-1) : undefined);
  } else if (base.name === "Field" && !after && PYDANTIC_CONSTRAINTS.has(name)) lost = name;
  else if (
    (name === "extra" && before.value === "forbid") ||
    (name === "additionalProperties" && before.value === false)
  )
    lost = name;
  return lost && TOOL_LIBRARY.test(base.site.file.text)
    ? { topic: "schema", now: `The schema now accepts what ${quote(lost)} refused.` }
    : undefined;
}
