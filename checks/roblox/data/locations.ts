import { CALLER, nameOf, stringOf, type Run, type Value } from "../../../src/analysis/index.js";

/** Where a piece of state lives, in a form that is the same in every handler. */

const MAX_DEPTH = 16;
export const ANY = "*";

export interface Location {
  /** What the path starts at: a table that loading made, the caller, a service, a library's result. */
  readonly root: Value;
  readonly keys: readonly Value[];
  /** Each key's name, or `*` where it varies. */
  readonly path: readonly string[];
}

/** Of `cache[player] or defaults()`, the option that says how the state is reached. */
function likeliestOf(options: readonly Value[], run: Run): Value | undefined {
  const lasting = options.filter(
    (value) => value.kind !== "constant" && !(value.kind === "object" && value.run === run),
  );
  const reached = lasting.filter((value) => value.kind !== "choice" || likeliestOf(optionsOf(value), run));
  return reached.find((value) => value.marks & CALLER) ?? reached[0];
}

const optionsOf = (value: Value): Value[] =>
  value.kind === "choice" && value.size <= 64 ? value.options.map((option) => option.value) : [];

/** The speaker of a chat line can be any one of `Players:GetPlayers()`: a member that is the caller in its own right. */
function isSpeaker(value: Value): boolean {
  return value.kind === "member" && (value.marks & ~(value.object.marks | value.key.marks) & CALLER) !== 0;
}

/** The location of `object[key]`, or without a key, of what `object` was read from. */
export function locationOf(object: Value, run: Run, key?: Value): Location {
  const keys = key ? [key] : [];
  let root = object;
  for (let depth = 0; depth < MAX_DEPTH && !isSpeaker(root); depth++) {
    if (root.kind === "member") keys.unshift(root.key);
    const next = root.kind === "member" ? root.object : likeliestOf(optionsOf(root), run);
    if (!next) break;
    root = next;
  }
  return { root, keys, path: keys.map((each) => stringOf(each) ?? ANY) };
}

/** The names on the way to a location, outermost first: `Profiles`, `Data`, `Coins`. */
export function namesOf({ root, path }: Location): string[] {
  const named = root.kind === "result" ? [nameOf(root), ...root.call.args.map(stringOf)] : [];
  const names = [root.marks & CALLER && root.kind === "external" ? undefined : root.label, ...named, ...path];
  return names.filter((name): name is string => name !== undefined && name !== ANY && name !== "Value");
}

/** Equal for two locations that are the same field, of the same player or of another. */
export function slotOf(location: Location): string {
  const { root, path } = location;
  if (root.kind === "object") return [root.id, ...path].join(".");
  // An instance is reached in many ways, so only its own name and the property's tell it apart.
  const owner = root.kind === "result" ? root.call.args.map(stringOf).find((name) => name) : undefined;
  const full = [owner ?? "", ...path];
  const named = full.findLastIndex((name) => name !== ANY && name !== "Value");
  return full.slice(Math.max(0, named)).join(".");
}
