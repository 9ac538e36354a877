import { changesState, knowsCaller } from "../analysis/index.js";
import { filterOn } from "../analysis/models/text/characters.js";
import type { Subject } from "../review/options.js";
import { Marked, Spelled, type Data } from "./data.js";
import type { WayIn } from "./way-in.js";

/**
 * How a test tells that the flaw is there:
 * - `made`, `shown`, `touched`: a marker file comes to be, is in the reply, or is changed;
 * - `called`: a listener of the test's own gets a request;
 * - `parsed`: a lone quote gives an error of syntax;
 * - `anonymous`, `accepted`: the request is not refused, with no credential or as the hook arranges it;
 * - `leaked`, `changed`: a record that the hook arranges is in the reply, or is changed;
 * - `repeated`: a second call changes it again.
 */
export type Sign =
  "made" | "shown" | "touched" | "called" | "parsed" | "anonymous" | "accepted" | "leaked" | "changed" | "repeated";

export interface Attack {
  readonly sign: Sign;
  /** What is sent where the flaw's data starts. It does no harm. */
  readonly payload?: Data;
  /** A field that the handler never names, and stores if it is sent. */
  readonly extra?: string;
}

/** Names nothing that exists, whatever command it is given to. */
export const NOTHING = "gatehouse-test";
const UPWARDS = 12;

function inShell({ candidate: { report } }: Subject, payload: string): Attack | undefined {
  const [, before, after = ""] = /^x(.*)\bid\b(.*)$/s.exec(payload) ?? [];
  if (before === undefined) return undefined;
  // A substitution runs before the program does, which might otherwise wait for input.
  if (before === "; " && report.exposure && !filterOn(report.exposure.flow))
    return { sign: "made", payload: new Marked(`${NOTHING}$(touch `, ")") };
  return { sign: "made", payload: new Marked(`${NOTHING}${before}touch `, after || " #") };
}

function inPath({ candidate: { report } }: Subject, payload: string): Attack | undefined {
  const [, step] = /^(\.\.\/|\.{4}\/\/|)\1*\/?etc\/passwd$/.exec(payload) ?? [];
  const sign = /written or deleted/.test(report.impact) ? "touched" : "shown";
  return step === undefined ? undefined : { sign, payload: new Marked(step.repeat(UPWARDS)) };
}

const BY_RULE: Readonly<Record<string, (subject: Subject, payload: string) => Attack | undefined>> = {
  "injection/shell-command": inShell,
  "injection/path-escape": inPath,
  "injection/option-injection": (_, payload) =>
    payload.includes("--output=") ? { sign: "made", payload: new Marked(payload.replace(/=.*/, "=")) } : undefined,
  "injection/sql-injection": (_, payload) =>
    payload.startsWith("x") ? { sign: "parsed", payload: NOTHING + (/["'`]/.exec(payload)?.[0] ?? "'") } : undefined,
  "injection/ssrf": (_, payload) =>
    payload.startsWith("http://localhost") ? { sign: "called", payload: new Marked("") } : undefined,
  "injection/code-evaluation": ({ candidate: { report } }, payload) => {
    if (!/^(?:eval|exec|Function)$/.test(report.exposure?.event.kind === "call" ? report.exposure.event.name : ""))
      return undefined;
    const [before, after] = payload.startsWith("__import__")
      ? ["open(r'", "', 'w').close()"]
      : ["process.getBuiltinModule('fs').writeFileSync(String.raw`", "`, '')"];
    return { sign: "made", payload: new Marked(before, after) };
  },
  "injection/unsafe-deserialization": (_, payload) =>
    payload.startsWith("!!python")
      ? { sign: "made", payload: new Marked("!!python/object/apply:os.mkdir ['", "']") }
      : undefined,
  "roblox/unvalidated-remote": (_, payload) => ({
    sign: "changed",
    payload: payload === "anything" ? NOTHING : new Spelled(payload),
  }),
};

const ABOUT_CALLERS = new Set([
  "access",
  "approval",
  "impersonation",
  "house-rule",
  "remote-authorization",
  "remote-validation",
  "economy",
]);
const REPEATED = new Set(["roblox/repeatable-reward", "roblox/unthrottled-remote", "roblox/removed-cooldown"]);

/** Nothing where one request cannot show the flaw. */
export function attackOn(subject: Subject, { entry, effect }: WayIn): Attack | undefined {
  const { rule, category } = subject.finding;
  const { exposure, removed, identity } = subject.candidate.report;
  if (exposure) return BY_RULE[rule]?.(subject, exposure.payload);
  if (REPEATED.has(rule)) return { sign: "repeated" };
  if (!ABOUT_CALLERS.has(category) && !removed && rule !== "roblox/client-decides") return undefined;
  if (entry.kind === "remote") return { sign: "changed" };
  if (rule === "access/privileged-field" && effect?.spread.length)
    return { sign: "changed", extra: /\w+$/.exec(identity?.at(-1) ?? "")?.[0] };
  const askedWho =
    rule === "access/missing-sign-in" || (rule === "access/lost-guard" && identity?.[0]?.includes("caller"));
  if (entry.kind === "http" && askedWho && effect && !knowsCaller(effect)) return { sign: "anonymous" };
  return { sign: effect && changesState(effect) ? "changed" : effect?.kind === "read" ? "leaked" : "accepted" };
}
