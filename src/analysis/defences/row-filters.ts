import { textOf, type Site } from "../source-file.js";
import { compare, contains, truthOf } from "./conditions.js";
import { and, not, or, type Formula } from "./formula.js";
import { columnNamed, operandOf, unseenCondition } from "./rows.js";
import { readSqlCondition } from "./sql.js";
import { list, type Term } from "./terms.js";

/** The conditions of Prisma, Drizzle, Knex, Kysely, TypeORM, Mongo, SQLAlchemy and Django, read as SQL's are. */

const SPELLINGS: Readonly<Record<string, string>> = {
  "==": "= == eq equals equal exact is",
  "!=": "!= <> ne neq not isnot",
  "<": "< lt lessthan",
  "<=": "<= lte lessthanorequal",
  ">": "> gt morethan",
  ">=": ">= gte morethanorequal",
  in: "in inarray",
  "not in": "notin nin notinarray",
  absent: "isnull null",
  present: "isnotnull notnull",
};
const OPERATORS = new Map(
  Object.entries(SPELLINGS).flatMap(([operator, all]) => all.split(" ").map((each) => [each, operator] as const)),
);
const MAX_DEPTH = 6;

const plain = (name: string): string => name.replace(/[$_ ]/g, "").toLowerCase();
export const operatorNamed = (name: string): string | undefined => OPERATORS.get(plain(name));

/** `column operator value`. The column is a name, or a member of a model. */
export function columnTest(subject: Term | string, operator: string, value: Term | undefined, site: Site): Formula {
  const name = typeof subject === "string" ? subject : (subject.text ?? subject.names[0] ?? "");
  const column = columnNamed(name.replace(/^.*\./, ""), site);
  if (operator === "absent" || operator === "present")
    return (operator === "absent") === (value?.value !== false) ? not(truthOf(column, site)) : truthOf(column, site);
  if (operator !== "in" && operator !== "not in")
    return compare(operator, column, operandOf(value, site), site) ?? true;
  const items = (value?.items?.length ? value.items : [undefined]).map((item) => operandOf(item, site));
  const listed = contains(list(items, false, site), column, site);
  return operator === "in" ? listed : not(listed);
}

function fieldTest(key: string, value: Term, site: Site, depth: number): Formula {
  const each = (value.items ?? [value]).map((item) => () => filterOf(item, site, depth + 1));
  if (key.startsWith("...")) return filterOf(value, site, depth + 1);
  if (plain(key) === "and") return and(...each.map((read) => read()));
  if (plain(key) === "or") return or(...each.map((read) => read()));
  if (plain(key) === "not") return not(or(...each.map((read) => read())));
  const steps = key.split("__");
  const lookup = steps.length > 1 ? operatorNamed(steps.at(-1) ?? "") : undefined;
  const column = steps.at(lookup ? -2 : -1) ?? key;
  if (value.operator === "record" && value.fields)
    return and(
      ...[...value.fields].map(([inner, operand]) => {
        const operator = operand.operator === "record" ? undefined : operatorNamed(inner);
        // Any other key is a column of a related table.
        return operator ? columnTest(column, operator, operand, site) : fieldTest(inner, operand, site, depth + 1);
      }),
    );
  const wrapped = value.operator === "call" ? operatorNamed(value.tip) : undefined;
  const at =
    value.site.file === site.file && value.site.start > site.start && value.site.end <= site.end ? value.site : site;
  return columnTest(column, wrapped ?? lookup ?? "==", wrapped ? value.parts[1] : value, at);
}

function callTest(call: Term, inner: (part: Term) => Formula): Formula {
  const [receiver, ...args] = call.parts;
  const name = plain(call.tip);
  if (name === "and" || name === "q") return and(...args.map(inner));
  if (name === "or") return or(...args.map(inner));
  if (name === "not") return not(and(...args.map(inner)));
  if (name === "sql" || name === "text") return and(...args.slice(0, 1).map(inner));
  const operator = operatorNamed(name);
  const [subject, value] = receiver?.tip === call.tip || receiver?.operator === "name" ? args : [receiver, ...args];
  return operator && subject ? columnTest(subject, operator, value, call.site) : unseenCondition(call, call.site);
}

/** What a row must satisfy, from a record, an expression over columns, or a piece of SQL. */
export function filterOf(filter: Term, site: Site, depth = 0): Formula {
  const { operator = "", parts, fields, items } = filter;
  const inner = (part: Term): Formula => filterOf(part, site, depth + 1);
  const [left, right] = parts;
  if (depth > MAX_DEPTH) return unseenCondition(filter, site);
  if (operator === "record" && fields) {
    const [field, value, how] = ["field", "value", "operator"].map((name) => fields.get(name));
    if (field?.text && value) return columnTest(field, operatorNamed(how?.text ?? "=") ?? "==", value, filter.site);
    return and(...[...fields].map(([key, held]) => fieldTest(key, held, filter.site, depth)));
  }
  if (filter.text !== undefined) return readSqlCondition(filter);
  if (filter.value !== undefined) return true;
  if (filter.options) return or(...filter.options.map(({ when, term }) => and(when, inner(term))));
  if (items) return and(...items.map(inner), !filter.open || unseenCondition(filter, site));
  if (operator === "call") return callTest(filter, inner);
  if (operator === "&" || operator === "|") return (operator === "&" ? and : or)(...parts.map(inner));
  if (left && !right && textOf(filter.site).startsWith("~")) return not(inner(left));
  const comparison = operatorNamed(operator);
  return comparison && left && right ? columnTest(left, comparison, right, filter.site) : unseenCondition(filter, site);
}
