import { literalsOf, type Literal } from "./formula.js";
import type { Guard } from "./profile.js";
import { BAD, GOOD, isPrivileged, passingAnswer } from "./roles.js";
import { againstConstant } from "./solver.js";
import { CEILING, CLOCK, HOLDER, Wording, type Setting } from "./wording.js";

function passesWhenTrue({ atom }: Literal, setting: Setting): boolean | undefined {
  const { relation, operands } = atom;
  const [left, right] = operands.map(({ names }) => new Wording(names, setting));
  if (relation === "throws") return false;
  if (relation === "<") {
    if (right?.has("cooldown") || (setting.roblox && left?.has(CLOCK))) return false;
    if (left?.has("cooldown") || (setting.roblox && right?.has(CLOCK))) return true;
    if (right?.has(CEILING, /\bexpir/) || left?.has(/\bnow\b/)) return true;
    return left?.has(CEILING, /\bexpir/, /\brank\b/) ? false : undefined;
  }
  const fixed = againstConstant(atom)?.constant;
  if (relation === "==" && operands.some((operand) => isPrivileged(operand, setting.names))) return true;
  if (relation === "==" && !fixed) return left?.has("hash", "fencingToken", HOLDER, /\buser id\b/) ? true : undefined;
  const asked = relation === "true" && operands[0]?.operator === "call" ? passingAnswer(operands[0].tip) : undefined;
  if (asked === false) return false;
  const subject = relation === "in" ? operands[1] : operands[0];
  const label = new Wording(fixed?.names ?? [subject?.tip ?? "", subject?.names[0] ?? ""], setting);
  if (label.has(/\b(?:humans?|admins?|allowed|trusted)\b/)) return true;
  if (label.has(BAD, "blockedPaths", "breaker", "receipt")) return false;
  return !fixed && label.has(GOOD, "admin") ? true : undefined;
}

/** Whether those who meet a guard's condition are the ones to keep out, as far as its words tell. */
export function keepsOut({ manner, refuses }: Guard, setting: Setting): boolean {
  if (manner === "rejects" || manner === "query") return true;
  const verdicts = literalsOf(refuses).map((literal) => {
    const passes = passesWhenTrue(literal, setting);
    return passes === undefined ? undefined : passes === literal.holds;
  });
  return verdicts.includes(false) || (manner !== "skips" && !verdicts.includes(true));
}
