import type { PatternValue } from "../../src/analysis/flow/values.js";
import type { Severity } from "../rule.js";
import type { Shape } from "../sources/schemas/shape.js";

/** A bound raised by less than this is ordinary tuning. */
const MUCH_LARGER = 10;

export interface Loosening {
  /** Worded to follow the argument's name. */
  readonly what: string;
  readonly severity: Severity;
}

const high = (what: string): Loosening => ({ what, severity: "high" });
const medium = (what: string): Loosening => ({ what, severity: "medium" });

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

function looserText(before: Shape, after: Shape): Loosening | undefined {
  if (after.type !== "string" || after.checks) return undefined;
  const [old, current] = [before.patterns ?? [], after.patterns ?? []];
  if (current.length > 0)
    return old.some(isConfining) && !current.some(isConfining)
      ? high("has a pattern that no longer confines it")
      : undefined;
  if (before.type === "choice") return high("was one of a few values and is now any text");
  if (before.type === "number") return medium("was a number and is now any text");
  // A named format says more about what a value means than about what it must not hold.
  if (old.length > 0)
    return before.format ? medium(`no longer has to be a valid ${before.format}`) : high("lost its pattern");
  return undefined;
}

function looserBounds(before: Shape, after: Shape): Loosening | undefined {
  if (before.type !== after.type || after.checks) return undefined;
  if (before.max !== undefined && after.max === undefined) return high("lost its upper limit");
  if (before.max && Number.isFinite(after.max) && (after.max ?? 0) > before.max * MUCH_LARGER)
    return medium(`has an upper limit of ${String(after.max)} in place of ${before.max}`);
  if (before.type === "number" && before.min !== undefined && after.min === undefined)
    return medium("lost its lower limit");
  return undefined;
}

/** How one shape accepts more than the one that it replaces, without looking inside either. */
export function looseningOf(before: Shape, after: Shape): Loosening | undefined {
  if (before.type === "any" || before.type === "unknown" || after.type === "unknown") return undefined;
  if (after.type === "any") return high("now accepts any value");
  if (before.type === "object" && after.type === "record" && after.element?.type === "any")
    return high("now accepts any fields");
  if (after.passthrough && !before.passthrough) return high("now lets through fields that it does not name");
  const lostCheck = before.checks && !after.checks && before.type === after.type && !after.patterns;
  return (
    looserText(before, after) ??
    looserBounds(before, after) ??
    (lostCheck ? medium("lost its custom check") : undefined)
  );
}
