import { nameOf } from "../flow/resolve.js";
import type { Value } from "../flow/values.js";

/** How programs read their environment. */

const ENVIRONMENT = /^(?:process\.env|Bun\.env|os\.environ|Deno\.env\.toObject\(\))$/;
const READS_VARIABLE = /^(?:os\.getenv|os\.environ\.get|Deno\.env\.get)$/;
const NAMES_VARIABLE = /(?:\benv(?:iron)?(?:\.get\(|\.|\[)|\bgetenv\()\s*["']?([A-Z][A-Z\d_]+)/g;

export const isEnvironment = (value: Value): boolean => ENVIRONMENT.test(nameOf(value));

/** What names the variable that a value was read from. */
export function variableBehind(value: Value): Value | undefined {
  if (value.kind === "member") return isEnvironment(value.object) ? value.key : undefined;
  return value.kind === "result" && READS_VARIABLE.test(value.call.name) ? value.call.args[0] : undefined;
}

/** The variables that some source reads, whether or not a run gets there. */
export const variablesIn = (source: string): string[] =>
  [...source.matchAll(NAMES_VARIABLE)].map(([, name = ""]) => name);
