import type { PatternValue, SchemaShape } from "../../src/analysis/index.js";

/** A bound raised by less than this is ordinary tuning. */
const MUCH_LARGER = 10;

/** Whether a pattern constrains the whole of a text, and no part of it is free to be anything. */
function isConfining({ source, flags }: PatternValue): boolean {
  const outsideClasses = source.replace(/\\.|\[[^\]]*\]|\(\?[!=][^)]*\)/g, "_");
  return (
    /^(?:\^|\\A)/.test(source) &&
    /(?:\$|\\[Zz])$/.test(source) &&
    !flags.includes("m") &&
    !/\.[*+]/.test(outsideClasses)
  );
}

function looserText(before: SchemaShape, after: SchemaShape): string | undefined {
  if (after.type !== "string" || after.checks) return undefined;
  const [old, current] = [before.patterns ?? [], after.patterns ?? []];
  if (current.length > 0)
    return old.some(isConfining) && !current.some(isConfining) ? "has a pattern that no longer confines it" : undefined;
  if (before.type === "choice") return "was one of a few values and is now any text";
  if (before.type === "number") return "was a number and is now any text";
  if (old.length > 0) return before.format ? `no longer has to be a valid ${before.format}` : "lost its pattern";
  return undefined;
}

function looserBounds(before: SchemaShape, after: SchemaShape): string | undefined {
  if (before.type !== after.type || after.checks) return undefined;
  if (before.max !== undefined && after.max === undefined) return "lost its upper limit";
  if (before.max && Number.isFinite(after.max) && (after.max ?? 0) > before.max * MUCH_LARGER)
    return `has an upper limit of ${String(after.max)} in place of ${before.max}`;
  if (before.type === "number" && before.min !== undefined && after.min === undefined) return "lost its lower limit";
  return undefined;
}

/** How one shape accepts more than the one that it replaces, without looking inside either. Worded to follow the argument's name. */
export function looseningOf(before: SchemaShape, after: SchemaShape): string | undefined {
  if (before.type === "any" || before.type === "unknown" || after.type === "unknown") return undefined;
  if (after.type === "any") return "now accepts any value";
  if (before.type === "object" && after.type === "record" && after.element?.type === "any")
    return "now accepts any fields";
  if (after.passthrough && !before.passthrough) return "now lets through fields that it does not name";
  // A check of a whole object relates its fields, and goes when one of them goes.
  const hasAllFields = [...(before.fields?.keys() ?? [])].every((name) => after.fields?.has(name));
  const lostCheck = before.checks && !after.checks && before.type === after.type && !after.patterns && hasAllFields;
  return looserText(before, after) ?? looserBounds(before, after) ?? (lostCheck ? "lost its custom check" : undefined);
}
