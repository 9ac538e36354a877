import type { Analysis } from "../../../src/analysis/flow/analyse.js";
import { findFact, noFacts, withFact, type Facts } from "../../../src/analysis/flow/facts.js";
import { candidatesOf, constantOf, contentsOf, nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Event, Run } from "../../../src/analysis/flow/run.js";
import { conditionsOf, termsOf } from "../../../src/analysis/flow/terms.js";
import { ANY_ELEMENT, CALLER, CHOSEN, INPUT, isInput, NIL, type Value } from "../../../src/analysis/flow/values.js";
import { contains } from "../../../src/analysis/source-file.js";
import { callsTo } from "../../trace.js";
import { sameSite } from "../data/values.js";
import { isSpeaker, vocabulary } from "../models/locations.js";
import { guardsOf, lastNameOf } from "./guards.js";
import { memoized } from "../../../src/analysis/memoized.js";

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

/** The path is the one that is taken outside Studio. */
function isLive(term: Value, facts: Facts): boolean {
  return lastNameOf(term) === "IsStudio" && findFact(facts, "false", term) !== undefined;
}

function testedAt({ facts, run, index }: Pick<Event, "facts" | "run" | "index">): Authority | undefined {
  if (findFact(facts, "authorized")) return "admin";
  const tested = [...guardsOf(facts).terms];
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
    return testedAt({ facts: withFact(noFacts(), first), run, index }) === "admin";
  });
}

export function authorityAt(event: Event): Authority | undefined {
  return testedAt(event) ?? (turnsOthersAway(event) ? "admin" : undefined);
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
