import type { Analysis } from "../../../src/analysis/analyse.js";
import { callsTo } from "../../../src/analysis/flow/events.js";
import { findFact, noFacts, withFact, type Facts } from "../../../src/analysis/flow/facts.js";
import { candidatesOf, constantOf, contentsOf, functionsOf, nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Event, Run } from "../../../src/analysis/flow/run.js";
import { conditionsOf, termsOf } from "../../../src/analysis/flow/terms.js";
import {
  ANY_ELEMENT,
  CALLER,
  CHOSEN,
  INPUT,
  isInput,
  NIL,
  type OperationValue,
  type Value,
} from "../../../src/analysis/flow/values.js";
import { memoized } from "../../../src/analysis/memoized.js";
import { contains, sameSite } from "../../../src/analysis/source-file.js";
import { isSpeaker, vocabulary, wordsOf } from "../models/locations.js";
import { guardsOf, lastNameOf } from "./guards.js";
import { unfailedTerms, type Check } from "./outcomes.js";

/** What the server has established about who is calling. */

/** `admin`: one of the game's staff, or anyone in Studio. `owner`: the one in charge of a lobby, a plot or the like. */
export type Authority = "admin" | "owner";

const namesStaff = vocabulary(`admin administrator moderator mod staff permission perm whitelist whitelisted allowlist
  authorized authorised authorize auth developer dev studio privileged operator tester creator debug cheat gm`);
const GROUP_CHECK = /^(?:GetRankInGroup|GetRoleInGroup|IsInGroup)(?:Async)?$/;
const IDENTIFIER = /^(?:[uU]serId|Name)$/;
const SPELLING = /^(?:tostring|lower|upper)$/;
const namesOwner = vocabulary("owner host leader master captain rank role access");

/** The caller, or their id or name. */
export function isCallerIdentity(value: Value): boolean {
  if (value.marks !== CALLER) return false;
  if (isSpeaker(value)) return true;
  if (value.kind === "member") return IDENTIFIER.test(lastNameOf(value) ?? "") && isCallerIdentity(value.object);
  if (value.kind === "choice") return value.size <= 4 && value.options.some((option) => isCallerIdentity(option.value));
  if (value.kind !== "result") return value.kind === "external";
  const { method, receiver, args } = value.call;
  return method === "GetPlayerFromCharacter" || (SPELLING.test(method) && isCallerIdentity(args[0] ?? receiver ?? NIL));
}

const isLiteral = (value: Value): boolean => ["number", "string"].includes(typeof constantOf(value));

/** A list or set of ids or names that is written in the source. */
function isRoster(table: Value): boolean {
  const entries = candidatesOf(table).flatMap(contentsOf);
  return entries.length > 0 && entries.every(({ key, value }) => isLiteral(key === ANY_ELEMENT ? value : key));
}

function authorityIn(term: Value): Authority | undefined {
  if (isInput(term)) return undefined;
  const names = [lastNameOf(term), term.label];
  if (names.some(namesStaff) || GROUP_CHECK.test(names[0] ?? "")) return "admin";
  if (term.kind === "member" && isCallerIdentity(term.key) && isRoster(term.object)) return "admin";
  if (term.kind === "operation" && ["==", "!=", "in"].includes(term.operator) && term.operands.some(isCallerIdentity)) {
    const other = term.operands.find((operand) => !isCallerIdentity(operand));
    if (!other || isInput(other) || nameOf(other).startsWith("game.Players.")) return undefined;
    const list = term.operator === "in" ? other : other.kind === "member" && other.key === ANY_ELEMENT && other.object;
    // Being one of a lobby's players is not being in charge of it.
    if (list) return isRoster(list) ? "admin" : undefined;
    if (other.kind !== "constant" && !isLiteral(other)) return "owner";
    return isLiteral(other) ? "admin" : undefined;
  }
  return names.some(namesOwner) ? "owner" : undefined;
}

/** Words that leave a name's meaning as it is. With any other, as in `isPermissionDenied`, it may mean the opposite. */
const PLAIN_WORD = /^(?:a|an|the|in|or|player|user|caller|game|group|server|list|table|ids?|mode|use|run)$/;
const QUESTION = /^(?:is|has|can)$/;
const NEGATION = /^(?:not|non|no)$/;

/** The answer to `isAdmin` or `isNotAdmin` that means staff. A call such as `checkAdmin` could answer with an error. */
function passingAnswerTo(name: string | undefined, isCall: boolean): boolean | undefined {
  const words = wordsOf(name ?? "").split(" ");
  const rest = words.filter((word) => !QUESTION.test(word) && !NEGATION.test(word) && !PLAIN_WORD.test(word));
  const isPlain = rest.length > 0 && rest.every((word) => namesStaff(word) || namesOwner(word));
  if (!isPlain || (isCall && !words.some((word) => QUESTION.test(word)))) return undefined;
  return !words.some((word) => NEGATION.test(word));
}

const isGroupRank = (value: Value): boolean => /^GetRankInGroup/.test(lastNameOf(value) ?? "");

/** Only a group's ranks are known to rise with power: a game's own level 1 may be its highest. */
function passingOutcomeOf({ operator, operands }: OperationValue): boolean | undefined {
  const rank = operands.findIndex(isGroupRank);
  if (rank >= 0 && /^[<>]/.test(operator)) return operator.startsWith(">") === (rank === 0);
  if (operator !== "==" && operator !== "!=" && operator !== "in") return undefined;
  const isMatch = operands.some(isCallerIdentity) || (rank >= 0 && Number(constantOf(operands[1 - rank] ?? NIL)) > 1);
  return isMatch ? operator !== "!=" : undefined;
}

/** Which way round a test of the caller is, where that is beyond doubt. `asked` are the calls that gave it. */
function checkOf(term: Value, asked: readonly Call[] = []): Check | undefined {
  for (const { method, callee, targets } of asked) {
    const [target] = functionsOf(callee);
    const passes = passingAnswerTo(target?.form.name.split(/[.:]/).at(-1) ?? method, true);
    if (passes !== undefined) return { passes, helpers: targets.flatMap(({ site }) => site ?? []) };
  }
  const isLookUp = term.kind === "member" && isCallerIdentity(term.key);
  const passes =
    (term.kind === "operation" ? passingOutcomeOf(term) : undefined) ??
    (/^IsInGroup/.test(lastNameOf(term) ?? "") || (isLookUp && isRoster(term.object)) ? true : undefined) ??
    (isLookUp ? passingAnswerTo(lastNameOf(term.object) ?? term.object.label, false) : undefined) ??
    passingAnswerTo(lastNameOf(term), term.kind === "result") ??
    passingAnswerTo(term.label, false);
  return passes === undefined ? undefined : { passes };
}

const callsByResult = memoized(({ events }: Run): Map<Value | undefined, Call[]> => {
  const calls = new Map<Value | undefined, Call[]>();
  for (const event of events) {
    if (event.kind !== "call" || event.targets.length === 0 || event.result?.kind === "constant") continue;
    const known = calls.get(event.result);
    if (known) known.push(event);
    else calls.set(event.result, [event]);
  }
  return calls;
});

/** The path is the one that is taken outside Studio. */
function isLive(term: Value, facts: Facts): boolean {
  return lastNameOf(term) === "IsStudio" && findFact(facts, "false", term) !== undefined;
}

/** The authority that the tests on a path ask about, whatever the answer. */
function testedAt(
  { facts, run, index }: Pick<Event, "facts" | "run" | "index">,
  among: ReadonlySet<Value> = guardsOf(facts).terms,
): Authority | undefined {
  if (findFact(facts, "authorized")) return "admin";
  const tested = [...among];
  const terms = new Set(
    tested.some((term) => isLive(term, facts)) ? tested.filter((term) => lastNameOf(term) !== "IsStudio") : tested,
  );
  const found = new Set([...terms].map(authorityIn));
  // A helper such as `isAdmin` counts by its name too, whatever it consults.
  const asksForStaff = (event: Event): boolean =>
    event.kind === "call" && event.result !== undefined && terms.has(event.result) && namesStaff(event.method);
  if (found.has("admin") || run.events.slice(0, index).some(asksForStaff)) return "admin";
  return found.has("owner") ? "owner" : undefined;
}

/** `if not isAdmin(player) then if player.UserId > 0 then return end end`: the way round is not the client's to take. */
function turnsOthersAway({ facts, run, index }: Event): boolean {
  if (run.returns.length < 2) return false;
  const passed = new Set(conditionsOf(facts).map(({ subject }) => subject));
  const tested = new Set(
    run.events.slice(0, index).flatMap((event) => (event.kind === "test" ? termsOf(event.value) : [])),
  );
  return run.returns.some((exit) => {
    const own = exit.facts ? conditionsOf(exit.facts).filter(({ subject }) => !passed.has(subject)) : [];
    const first = own.find(
      ({ subject }) => tested.has(subject) && !(subject.kind === "operation" && subject.operator === "not"),
    );
    if (!exit.facts || !first || first.holds || own.some(({ subject }) => subject.marks & (INPUT | CHOSEN)))
      return false;
    // An exit for those who passed a check that this path failed turns the wrong people away.
    const isForStaff = conditionsOf(exit.facts).some(
      ({ subject, holds }) =>
        findFact(facts, String(!holds), subject) && checkOf(subject, callsByResult(run).get(subject))?.passes === holds,
    );
    return !isForStaff && testedAt({ facts: withFact(noFacts(), first), run, index }) === "admin";
  });
}

/** `if isAdmin(player) then return end` tests for staff, and lets all the others through. */
function passedAt(event: Event): Authority | undefined {
  if (!testedAt(event)) return undefined;
  const calls = callsByResult(event.run);
  return testedAt(
    event,
    unfailedTerms(event.facts, (term) => checkOf(term, calls.get(term))),
  );
}

export function authorityAt(event: Event): Authority | undefined {
  return passedAt(event) ?? (turnsOthersAway(event) ? "admin" : undefined);
}

function isStudioOnly({ facts }: Event): boolean {
  return [...guardsOf(facts).terms].some((term) => lastNameOf(term) === "IsStudio" && !isLive(term, facts));
}

/** A function is also run by itself, where the test that its callers make is not seen. */
function repeats(setUp: Event, guarded: Event): boolean {
  if (setUp.run.kind !== "function" || setUp.run === guarded.run || !sameSite(setUp.site, guarded.site)) return false;
  const [start] = callsTo(setUp);
  return start !== undefined && callsTo(guarded).some((call) => contains(call.function.site, start.function.site));
}

const openRuns = memoized((analysis: Analysis): Run[] => {
  const entries = analysis.runs.filter(({ entry }) => entry?.surface === "remotes");
  const sites = new Set(entries.map(({ entry }) => entry?.site));
  const setUps = analysis.runs.flatMap(({ events }) => events.filter(({ site }) => sites.has(site)));
  // Each player has a `Chatted` of their own, so a game can listen to its staff alone.
  const chats = new Set(entries.flatMap(({ entry }) => (entry?.label === "Chatted" ? [entry.site] : [])));
  const guarded = setUps.filter((it) => isStudioOnly(it) || (chats.has(it.site) && authorityAt(it) === "admin"));
  const closed = new Set(
    setUps.filter((setUp) => guarded.some((it) => it === setUp || repeats(setUp, it))).map(({ site }) => site),
  );
  // A script that returns early outside Studio never sets up its callbacks either.
  const rests = analysis.runs.flatMap(({ kind, file, events }) => {
    const last = kind === "module" ? events.at(-1) : undefined;
    const test =
      last && conditionsOf(last.facts).find(({ subject, holds }) => holds && lastNameOf(subject) === "IsStudio");
    return test?.site?.file === file ? [{ ...test.site, end: file.text.length }] : [];
  });
  return entries.filter(
    ({ entry }) => entry && !closed.has(entry.site) && !rests.some((rest) => contains(rest, entry.site)),
  );
});

/** The runs of the entry points that any client can trigger: not those that are set up only in Studio or for staff. */
export function clientRuns(analysis: Analysis, kinds: readonly string[]): Run[] {
  return openRuns(analysis).filter(({ entry }) => entry && kinds.includes(entry.kind));
}
