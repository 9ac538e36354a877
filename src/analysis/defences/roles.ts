import type { FunctionExpr } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import type { Vocabulary } from "../../settings/settings.js";
import { lastPart, writtenName } from "./definitions.js";
import { piecesOf, type Term } from "./terms.js";
import { anyWord, isListed, phraseOf } from "./vocabulary.js";

/** What the name of a function, or the look of a value, says of its part in a defence. */

const CHECK =
  /^(?:assert|ensure|require[sd]? |verify|validate|check|enforce|guard|authori[sz]e|authenticate|reject (?:if|unless|unsafe)|refuse|must|forbid|raise (?:if|unless)|throw (?:if|unless))/;
const QUESTION = /^(?:is|are|has|can|may|should|was|contains|looks|matches|needs|exceeds|on (?:\w+ )?cooldown)\b/;
const LOG = /(?:^|\b)(?:log|logger|logging|console|print|warn|warning|debug|info|trace|metrics?|echo)\b/;
const ACTION =
  /^(?:write|run|exec|insert|update|delete|remove|unlink|spawn|popen|send|post|create|open|set|save|put|publish|promote|commit|dispatch|kick|ban|grant|give|award|add|change|approve|apply|extract|rename|replace (?:current|active)|swap|read (?:bytes|text|file)|fetch|urlopen|fire|teleport|increment|launch|start(?!s ?with)|transition|move|mark|claim|consume|revoke|invalidate)/;
const ERROR = anyWord(
  "errors?",
  "err",
  "denied",
  "deny",
  "fail(?:ed|ure)?",
  "reject(?:ed)?",
  "forbidden",
  "unauthori[sz]ed",
  "invalid",
  "refused?",
  "blocked",
  "quarantined?",
  "^(?:protected|restricted)$",
  "not (?:allowed|permitted|processed yet)",
  "cannot",
);
const STATUSES = new Map<unknown, string>([
  [401, "authentication"],
  [403, "permission"],
  [429, "too many"],
]);
const SUCCESS_FIELDS = ["ok", "success", "allowed", "valid", "safe", "verified", "authorized"];

export const BAD = anyWord(
  "blocked",
  "denied",
  "forbidden",
  "expired",
  "stale",
  "unsafe",
  "sensitive",
  "private",
  "loopback",
  "banned",
  "limited",
  "throttled",
  "exceed(?:s|ed)?",
  "tripped",
  "broken",
  "invalid",
  "dangerous",
  "protected",
  "restricted",
  "locked",
  "tampered",
  "symlink",
  "symbolic link",
  "islnk",
  "islink",
  "cooldown",
  "debounce",
  "outside",
  "duplicate",
  "already",
  "revoked",
  "suspended",
  "secrets?",
  "agent",
  "bot",
);
export const GOOD = anyWord(
  "valid(?:ate)?",
  "verif(?:y|ied)",
  "allow(?:ed)?",
  "can",
  "may",
  "safe",
  "auth",
  "authori[sz]ed?",
  "authenticated?",
  "admins?",
  "moderator",
  "check",
  "owner",
  "owns",
  "holds",
  "trusted",
  "human",
  "approved",
  "has (?:\\w+ )?(?:approval|access|role|scopes?)",
  "matches",
  "issubset",
  "permitted",
  "permission",
  "within",
  "inside",
  "relative to",
  "equals?",
  "eligible",
  "dispatchable",
  "isreg",
  "consent",
  "whitelist(?:ed)?",
);

const verbOf = (name: string): string => phraseOf(lastPart(name));

/** It is called to stop the caller, not for a result. */
export const isCheck = (name: string): boolean => CHECK.test(verbOf(name));
export const isLog = (name: string): boolean => LOG.test(phraseOf(name));
export const isAction = (name: string): boolean => ACTION.test(verbOf(name));

/** The answer with which a function lets its caller go on, where its name tells. */
export function passingAnswer(name: string): boolean | undefined {
  const phrase = verbOf(name);
  if (/(?:\bneeds?|\brequires) (?:\w+ )?(?:approval|confirmation|consent|review)$/.test(phrase)) return false;
  if (/^(?:secure|safe|constant time) compare\b/.test(phrase)) return true;
  if (CHECK.test(phrase) || /^(?:can|may|is (?:allowed|trusted|permitted))\b/.test(phrase)) return true;
  if ((QUESTION.test(phrase) && BAD.test(phrase)) || /\w (?:exhausted|exceeded)$/.test(phrase)) return false;
  return GOOD.test(phrase) ? true : undefined;
}

/** Its name asks a question, so whatever it returns is a yes or a no. */
export const isQuestion = (name: string): boolean => QUESTION.test(verbOf(name));

export const isPredicate = (name: string): boolean =>
  isCheck(name) || QUESTION.test(verbOf(name)) || passingAnswer(name) !== undefined;

/** Whatever it is called, it returns nothing and does nothing but throw. */
export function onlyRefuses(form: FunctionExpr): boolean {
  let works = false;
  walk(form, (node) => {
    if (node.kind === "exit") works ||= node.how === "return" && node.values.length > 0;
    if (node.kind === "assign") works ||= node.targets.some(({ kind }) => kind === "member");
    if (node.kind === "evaluate")
      works ||=
        node.value.kind !== "call" ||
        !(isCheck(writtenName(node.value.callee)) || isLog(writtenName(node.value.callee)));
    return !works;
  });
  return !works;
}

/** A constant that names a trusted class of caller. */
export function isPrivileged({ text, operator, tip }: Term, names: Vocabulary): boolean {
  const word = text ?? (operator === "." && /^[A-Z]/.test(tip) ? tip : "");
  return (
    /^(?:human|person|admin|administrator|owner|superuser)$/i.test(word) || (word !== "" && isListed(word, names.human))
  );
}

/** What a value says, for telling an error from a result. */
export function wordingOf(value: Term): string[] {
  return piecesOf(value, 5).flatMap(
    ({ text, tip, value: status }) => text?.slice(0, 200) ?? STATUSES.get(status) ?? (tip || []),
  );
}

export const isRefusalStatus = ({ value }: Term): boolean => STATUSES.has(value);

export function isErrorValue(value: Term): boolean {
  if (SUCCESS_FIELDS.some((name) => value.fields?.get(name)?.value === false)) return true;
  const failed = ["error", "isError"].some((name) => value.fields?.has(name) && value.fields.get(name)?.value !== null);
  const surface = [value.tip, ...piecesOf(value).flatMap(({ text }) => text?.slice(0, 80) ?? [])];
  return (
    failed ||
    piecesOf(value, 3).some(
      (piece) => isRefusalStatus(piece) || (piece.operator === "call" && piece.tip.endsWith("Error")),
    ) ||
    surface.some((text) => ERROR.test(phraseOf(text)))
  );
}
