import picomatch from "picomatch";
import { textOf as sourceText } from "../source-file.js";
import { literalsOf } from "./formula.js";
import { kindByEntries, kindOf } from "./list-kinds.js";
import { alternativesOf, piecesOf, type Term } from "./terms.js";
import { STATES, Wording, type Setting } from "./wording.js";
import { quote, type Loss } from "./weakening.js";

const GATED_STATE =
  /^(?:approved|running|in[_ -]?(?:progress|development)|executing|dispatched|committed|published|promoted)$/i;
const FINAL_STATE = /^(?:done|cancell?ed|completed|rejected|closed|succeeded|merged)$/i;

/** A list's items, or the keys of a table that serves as a set, or the alternatives of a pattern. */
function entriesOf(value: Term): readonly Term[] | undefined {
  const source = value.operator === "pattern" ? value.parts[0] : undefined;
  if (source?.text)
    return source.text
      .split(/[|()]/)
      .flatMap((text) =>
        /\w\w/.test(text) ? [{ ...source, key: text.replace(/^\?:/, ""), text, site: value.site }] : [],
      );
  return value.items ?? (value.fields && [...value.fields].map(([text, field]) => ({ ...field, key: text, text })));
}

const textOf = (entry: Term): string | undefined => entry.text ?? piecesOf(entry).findLast(({ text }) => text)?.text;

const NETWORK = /^(?:\d{1,3}\.){3}\d{1,3}\/\d{1,2}$/;

function coversNetwork(wider: string, network: string): boolean {
  const [outer = "", inner = ""] = [wider, network].map((text) => {
    const numbers = text.split(/[./]/).map(Number);
    const bits = numbers.slice(0, 4).map((part) => part.toString(2).padStart(8, "0"));
    return bits.join("").slice(0, numbers[4]);
  });
  return inner.startsWith(outer);
}

/** Whether a new entry matches all that an old one did. */
function covers(wider: Term, entry: Term): boolean {
  const [pattern, text] = [textOf(wider), textOf(entry)];
  if (pattern === undefined || text === undefined || pattern === "") return false;
  if (NETWORK.test(text)) return NETWORK.test(pattern) && coversNetwork(pattern, text);
  if (entry.text === undefined || /[\\[(]/.test(text)) {
    // Two regular expressions cannot be compared; one that keeps the other's words is taken for it.
    const words = text.replace(/\\./g, " ").match(/[a-z]{3,}/gi) ?? [];
    return (
      words.every((word) => pattern.includes(word)) && (words.length > 0 || Math.abs(pattern.length - text.length) < 10)
    );
  }
  return matchesPath(pattern, text);
}

/** Whether a blocked list's entry, a folder or a glob, takes in a path. */
export function matchesPath(pattern: string, path: string): boolean {
  const unanchored = (text: string): string => text.replace(/^\*+/, "");
  return (
    `${path}/`.startsWith(pattern.replace(/\/?\**$/, "/")) ||
    picomatch.isMatch(path, pattern, { dot: true, bash: true }) ||
    unanchored(path) === unanchored(pattern)
  );
}

const stateOf = ({ text, tip }: Term): string => text ?? tip;

/** A table from each state to the states that may follow it. */
function isStateTable({ fields = new Map<string, Term>() }: Term): boolean {
  const targets = [...fields.values()].flatMap(({ items }) => items?.map(stateOf) ?? [""]);
  return targets.length > 2 && targets.every((state) => fields.has(state));
}

function* openedTransitions(name: string, before: Term, after: Term): Generator<Loss, void> {
  for (const [from, targets] of after.fields ?? []) {
    const old = before.fields?.get(from);
    const known = new Set(
      [...(before.fields ?? [])].flatMap(([state, { items = [] }]) => [state, ...items.map(stateOf)]),
    );
    for (const target of old ? (targets.items ?? targets.parts.flatMap(({ items = [] }) => items)) : []) {
      const to = stateOf(target);
      if (
        old?.items?.some((item) => stateOf(item) === to) ||
        !known.has(to) ||
        !(GATED_STATE.test(to) || FINAL_STATE.test(from) || old?.items?.length === 0)
      )
        continue;
      yield {
        topic: "approval",
        held: `${quote(name)} had no move from ${quote(from)} to ${quote(to)}.`,
        now: "It has one now, which goes round the states in between.",
        witness: `an item is moved from ${quote(from)} to ${quote(to)}`,
        before: [],
        after: [target.site, targets.site],
      };
    }
  }
}

/** A deny list that was fixed, and that something else can now thin out or stand in for. */
function* overriddenList(name: string, olds: readonly Term[], after: Term, setting: Setting): Generator<Loss, void> {
  const kind = kindOf(name, setting);
  const isWhole = (value: Term): boolean =>
    piecesOf(value).some(({ items }) => olds.every(({ key }) => items?.some((item) => item.key === key)));
  const isThinned =
    after.operator === "map" && literalsOf(after.filtered).some(({ atom, holds }) => atom.relation === "in" && !holds);
  if (!kind?.denies || !isWhole(after) || !(isThinned || !alternativesOf(after).every(isWhole))) return;
  yield {
    topic: kind.topic,
    held: `${quote(name)} always held all its entries.`,
    now: "Some or all of them can now be left out from outside the code.",
    witness: "that setting is given",
    before: [],
    after: [after.site],
  };
}

/** A list of people that takes in a list of agents. */
function* admittedAgents(name: string, before: Term, after: Term, setting: Setting): Generator<Loss, void> {
  const agentsIn = ({ spreads = [] }: Term): Term | undefined =>
    spreads.find((spread) => new Wording([sourceText(spread.site)], setting).has("agent"));
  const joined = agentsIn(after);
  if (!joined || agentsIn(before)) return;
  yield {
    topic: "approval",
    held: `${quote(name)} held no agents.`,
    now: `It now takes in ${quote(joined.site)}.`,
    witness: "an agent's name is on that other list",
    before: [],
    after: [joined.site, after.site],
  };
}

/** Entries that left a deny list, joined a list of the privileged, or opened a transition. */
export function* lostEntries(
  name: string,
  before: Term,
  after: Term,
  setting: Setting,
  isElsewhere: (text: string) => boolean,
): Generator<Loss, void> {
  if (!setting.roblox && before.fields && (new Wording([name], setting).has(STATES) || isStateTable(before)))
    return yield* openedTransitions(name, before, after);
  const [olds, news] = [entriesOf(before), entriesOf(after)];
  if (olds?.length && !news) return yield* overriddenList(name, olds, after, setting);
  const kind = olds && news && (kindOf(name, setting) ?? kindByEntries(olds));
  // The states that may follow one called `blocked` are no deny list.
  const holdsStates = olds?.some((entry) => GATED_STATE.test(stateOf(entry)) || FINAL_STATE.test(stateOf(entry)));
  if (!kind || (kind.topic === "blockedList" && holdsStates)) return;
  if (kind.topic === "approval" && !kind.denies) yield* admittedAgents(name, before, after, setting);
  const missing = (from: readonly Term[], others: readonly Term[]): Term[] =>
    from.filter(({ key }) => !others.some((other) => other.key === key));
  const [removed, added] = [missing(olds, news), missing(news, olds)];
  for (const entry of kind.denies ? removed : added) {
    if (kind.only && !kind.only.test(entry.text ?? "")) continue;
    const shown = quote(entry.text ?? entry.site);
    if (
      kind.denies &&
      (news.some((other) => (added.includes(other) || other.text !== undefined) && covers(other, entry)) ||
        isElsewhere(textOf(entry) ?? entry.key))
    )
      continue;
    yield {
      topic: kind.topic,
      held: `${quote(name)} ${kind.denies ? "held" : "did not hold"} ${shown}.`,
      now: kind.denies
        ? "No entry covers it now, so it is let through."
        : "It does now, and gets all that the list allows.",
      witness: `the input is ${shown}`,
      before: kind.denies ? [entry.site] : [],
      after: kind.denies ? added.map(({ site }) => site) : [entry.site],
    };
  }
}
