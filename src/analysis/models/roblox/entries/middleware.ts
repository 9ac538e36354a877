import type { Machine } from "../../../flow/machine.js";
import { candidatesOf, contentsOf, nameOf } from "../../../flow/resolve.js";
import type { Value } from "../../../flow/values.js";
import type { Site } from "../../../source-file.js";

const MAX_NESTING = 3;
const PURPOSES: readonly (readonly [string, RegExp])[] = [
  ["throttled", /rate.?limit|limiter|throttl|cool.?down|debounc/i],
  ["authorized", /admin|authori[sz]|permission|moderator|staff|developer|owner.?only/i],
];

/** The functions in a list of middleware, however it is nested. */
export function flatten(value: Value | undefined, depth = 0): Value[] {
  if (!value || depth > MAX_NESTING) return [];
  return candidatesOf(value).flatMap((candidate) =>
    candidate.kind === "object"
      ? contentsOf(candidate).flatMap((write) => flatten(write.value, depth + 1))
      : [candidate],
  );
}

/** Its own name, and those of the factories that made it. */
function namesOf(middleware: Value): string {
  const names = [middleware.label, nameOf(middleware)];
  for (let made = middleware.kind === "function" ? middleware : undefined; made; made = made.frame.closure)
    names.push(made.form.name);
  return names.join(" ");
}

/** The library runs middleware in a chain of its own, so each is taken to do what its name says. */
export function proveMiddleware(machine: Machine, lists: readonly (Value | undefined)[], site: Site): void {
  for (const middleware of lists.flatMap((list) => flatten(list))) {
    for (const [name, pattern] of PURPOSES)
      if (pattern.test(namesOf(middleware))) machine.prove({ name, site: middleware.site ?? site });
  }
}
