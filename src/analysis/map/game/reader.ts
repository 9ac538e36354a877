import type { Settings } from "../../../settings/settings.js";
import type { Analysis } from "../../analyse.js";
import { alternativesOf } from "../../flow/flows.js";
import { candidatesOf, contentsOf, nameOf } from "../../flow/resolve.js";
import type { Call, Event, Run } from "../../flow/run.js";
import { CHOSEN, constant, isInput, NIL, type Value } from "../../flow/values.js";
import { namesLogger } from "../../names.js";
import { siteOf, textOf, type Site } from "../../source-file.js";
import { withinBudget } from "../diagram.js";
import type { EffectKind } from "../effect.js";
import { and, type Formula } from "../formula.js";
import type { Guarded } from "../guards.js";
import { constantTerm, derivedTerm, has, type Term } from "../terms.js";
import { GameConditions } from "./conditions.js";
import type { Act, Change, GameEffect, GameEntry, Look } from "./entry.js";
import { MoveReader, type Move } from "./moves.js";
import { Paths } from "./paths.js";
import { POWERS, YIELDS } from "./platform.js";
import { framesOf, requestOf, selectorsOf } from "./requests.js";
import { CALLER_SLOT, childOf, isIdentity, nameOfSlot, slotOf, slotsIn, type Slot } from "./slots.js";
import type { GameState } from "./state.js";
import { surveyOf } from "./survey.js";
import type { Tables } from "./tables.js";
import { GameTerms, isOwnOrUnknown } from "./term-reader.js";
import { SHAPES } from "./tests.js";

/** Puts a game's entry points on the map. */

type Economy = Settings["economy"];

/** A helper that one request calls over and over shows what it does in the first few. */
const MAX_VISITS = 6;
const MAX_ASKED = 24;
const KINDS: Readonly<Partial<Record<Act, EffectKind>>> = {
  insert: "create",
  remove: "delete",
  power: "danger",
  pause: "call",
  unseen: "call",
  acknowledge: "call",
};

interface Reading {
  readonly conditions: GameConditions;
  readonly moves: MoveReader;
}

type Details = Pick<GameEffect, "act" | "name" | "value"> &
  Partial<Pick<GameEffect, "slot" | "site" | "readAt" | "amounts">>;

/** Inside a handler that the client picked from a table, the row and the key that picked it are known. */
function bindingsIn({ callee }: Call, target: Value): Map<Value, Value> {
  const bound = new Map<Value, Value>();
  const isTarget = (value: Value): boolean => value.id === target.id;
  for (const picked of callee.kind === "choice" ? callee.options.map(({ value }) => value) : [callee]) {
    if (picked.kind !== "member") continue;
    const isField = picked.key.kind === "constant";
    const row = isField
      ? candidatesOf(picked.object).find((one) => contentsOf(one).some(({ value }) => isTarget(value)))
      : target;
    if (row && isField) bound.set(picked.object, row);
    const entry = isField ? picked.object : picked;
    if (!row || entry.kind !== "member") continue;
    const key = candidatesOf(entry.object)
      .flatMap(contentsOf)
      .find(({ value }) => value.id === row.id)?.key;
    if (key?.kind === "constant") bound.set(entry.key, key);
  }
  return bound;
}

function sentAt(event: Event): string {
  const selectors = selectorsOf(event);
  const given = (event.run.args?.args ?? [])
    .filter(isInput)
    .map((arg) => (selectors.has(arg) ? `"${selectors.get(arg) ?? ""}"` : arg.label));
  return given
    .slice(0, given.findLastIndex((text) => text !== undefined) + 1)
    .map((text) => text ?? "_")
    .join(", ");
}

/** The slots that a test reads, on either side of its `and`s and `or`s. */
function slotsAskedBy(test: Value, conditions: GameConditions): Slot[] {
  const parts = new Set([test]);
  for (const part of parts) {
    if (parts.size > MAX_ASKED) break;
    if (part.kind === "choice") for (const { value } of part.options) parts.add(value);
    else if (part.kind === "operation" && part.operator === "not") parts.add(part.operands[0] ?? NIL);
  }
  return [...new Set([...parts].flatMap((part) => slotsIn(conditions.termOf(part))))];
}

/** The conditions of the first choice between amounts that goes into a sum. */
function amountsIn(sum: Value, conditions: GameConditions): Formula[] {
  const parts = new Set(sum.kind === "operation" ? sum.operands.slice(1) : []);
  for (const part of parts) {
    if (parts.size > MAX_ASKED) break;
    if (part.kind === "operation") for (const operand of part.operands) parts.add(operand);
    const term = part.kind === "choice" && part.size <= MAX_VISITS ? conditions.termOf(part) : undefined;
    if (part.kind === "choice" && term?.kind === "derived" && term.by === "either")
      return part.options.map(({ facts }) => conditions.pathTo(facts));
  }
  return [];
}

const isNamed = (names: readonly string[], { name, method }: Call): boolean =>
  names.some((each) => each === method || `.${name.replace(/^\?/, "")}`.endsWith(`.${each.replace(":", ".")}`));

class EntryReader {
  readonly paths: Paths;
  readonly looks: Look[] = [];
  private readonly run: Run;
  private readonly readings = new Map<Value | undefined, Reading>();
  private readonly calls = new Map<Site, Call>();
  /** Where a value first came from a call. */
  private readonly givers = new Map<Value, Site>();
  private readonly visits = new Map<string, number>();
  /** The copies that `table.clone` made of a slot, which are changed first and written back later. */
  private readonly drafts = new Set<string>();

  constructor(
    moves: MoveReader,
    private readonly tables: Tables,
    state: GameState,
    private readonly economy: Economy,
    /** What held where the entry point was set up. */
    private readonly setUp: Formula,
  ) {
    this.run = moves.run;
    this.paths = new Paths(state);
    this.readings.set(undefined, { conditions: new GameConditions(this.run, moves.terms), moves });
  }

  read(): GameEffect[] {
    const effects: GameEffect[] = [];
    for (const event of this.run.events) {
      if (event.kind === "call") this.calls.set(event.site, event);
      if (event.kind === "call" && event.result && !this.givers.has(event.result))
        this.givers.set(event.result, event.site);
      const { conditions, moves } = this.readingAt(event);
      if (event.kind === "test") this.looks.push({ index: event.index, slots: slotsAskedBy(event.value, conditions) });
      if (event.kind === "call") effects.push(...this.ofCall(event, conditions));
      if (event.kind === "store") this.commit(effects, event, conditions);
      for (const move of moves.of(event)) effects.push(...this.ofMove(move, conditions));
    }
    return [...effects, ...this.acknowledgements()]
      .filter(({ when }) => when !== false)
      .sort((a, b) => a.index - b.index);
  }

  private readingAt(event: Event): Reading {
    let dispatch: Call | undefined;
    let frame = event.stack;
    for (; frame; frame = frame.parent) {
      dispatch = this.calls.get(frame.site);
      if (dispatch && dispatch.callee.marks & CHOSEN && dispatch.callee.kind !== "function") break;
    }
    let reading = this.readings.get(frame?.function);
    if (!reading) {
      const terms = new GameTerms(this.run, this.tables, frame && dispatch && bindingsIn(dispatch, frame.function));
      reading = { conditions: new GameConditions(this.run, terms), moves: new MoveReader(this.run, terms) };
      this.readings.set(frame?.function, reading);
    }
    return reading;
  }

  /** What was done to a copy of a record happens when the copy is written back. */
  private commit(effects: GameEffect[], event: Event & { kind: "store" }, conditions: GameConditions): void {
    const key = this.drafts.size > 0 ? conditions.reader.slotAt(event.object, event.key)?.key : undefined;
    if (key === undefined || !this.drafts.has(key) || conditions.termOf(event.value).key !== key) return;
    effects.forEach((effect, at) => {
      if (
        effect.slot?.key.startsWith(`${key}/`) &&
        this.paths.isPossible(effect.when, conditions.pathTo(event.facts)) !== false
      )
        effects[at] = this.guarded({
          ...effect,
          index: event.index,
          when: and(effect.when, conditions.pathTo(event.facts)),
        });
    });
  }

  private guarded(effect: GameEffect): GameEffect {
    const { paths } = this;
    const guarded = (): Guarded => ({
      guards: (paths.testsOf(effect) ?? []).flatMap((test) => {
        const shape = SHAPES[test.sense];
        // That a player's record is there is no guard.
        const isRecord =
          test.slots.length === 1 &&
          test.atom.relation === "true" &&
          effect.slot?.key.startsWith(`${test.atom.left.key}/`);
        return shape && !isRecord ? [{ ...test, shape, guessed: false }] : [];
      }),
      vouched: new Set(),
      isOpenToOwner: false,
    });
    return { ...effect, guarded };
  }

  private at(event: Event, when: Formula, details: Details): GameEffect[] {
    const { act, slot, name, value } = details;
    const request = requestOf(event);
    const visit = [event.site.file.path, event.site.start, act, slot?.key, ...request].join();
    this.visits.set(visit, (this.visits.get(visit) ?? 0) + 1);
    if ((this.visits.get(visit) ?? 0) > MAX_VISITS) return [];
    const frames = framesOf(event).slice(1);
    const isUnheeded = frames.some(({ site }) => {
      const { result } = this.calls.get(site) ?? {};
      const answers = result?.kind === "choice" ? alternativesOf(result, event.facts) : [];
      const isStatement = /(?:^|\n|\bthen|\bdo|[;{])[ \t]*$/.test(
        site.file.text.slice(Math.max(0, site.start - 80), site.start),
      );
      return (
        isStatement &&
        answers.some(
          (answer) =>
            answer.value.kind === "tuple" || (answer.value.kind === "constant" && answer.value.value === false),
        )
      );
    });
    const sent = sentAt(event);
    return [
      this.guarded({
        kind: KINDS[act] ?? "write",
        resource: slot ? (slot.medium === "table" ? slot.resource : slot.field) : name,
        site: event.site,
        via: frames.map(({ site }) => site),
        index: event.index,
        when: and(this.setUp, when),
        written: slot ? [{ field: slot.field, term: value, isFreeText: false }] : [],
        spread: [],
        slot,
        request,
        sent,
        thread: event.deferral,
        loop: event.loop?.site,
        isUnheeded,
        amounts: [],
        ...details,
      }),
    ];
  }

  private ofMove({ event, slot, how, value, stored, also }: Move, conditions: GameConditions): GameEffect[] {
    if (slot.medium === "made") return [];
    const when = and(...[event.facts, ...also].map((facts) => conditions.pathTo(facts)));
    const old = stored.kind === "operation" ? stored.operands[0] : undefined;
    const isKept = old?.label !== undefined && stored.site && textOf(stored.site).startsWith(`${old.label} `);
    return this.at(event, when, {
      act: how,
      slot,
      value,
      name: nameOfSlot(slot),
      amounts: how === "gain" ? amountsIn(stored, conditions) : [],
      readAt: isKept ? (this.givers.get(old) ?? old.site) : undefined,
    });
  }

  private ofCall(call: Call, conditions: GameConditions): GameEffect[] {
    const { name, method, args, receiver, result, targets } = call;
    const effect = (details: Details, ...also: Formula[]): GameEffect[] =>
      this.at(call, and(conditions.pathTo(call.facts), ...also), details);
    const given = (): Term[] => args.map((arg) => conditions.termOf(arg));
    if (name === "table.clone") this.drafts.add(given()[0]?.key ?? "");
    const isUnseen =
      result?.kind === "result" && result.passes === "opaque" && result.call.site === call.site && isOwnOrUnknown(call);
    const isSpend = isNamed(this.economy.spends, call);
    if (isUnseen && (isSpend || isNamed(this.economy.grants, call))) {
      const value = given().findLast((term) => !isIdentity(term)) ?? constantTerm(1);
      const details = {
        act: isSpend ? "loss" : "gain",
        slot: childOf(childOf(CALLER_SLOT, "leaderstats"), method),
        name: method,
        value,
      } as const;
      return effect(details, !isSpend || conditions.outcomeOf(result, true, call.site)).map((each) => ({
        ...each,
        isUnheeded: isSpend && !result.tested,
      }));
    }
    const power = targets.length === 0 && POWERS.find(([pattern]) => pattern.test(name));
    const subject = (): Term =>
      /Kick|Character|Joints/.test(method) ? conditions.termOf(receiver ?? NIL) : derivedTerm("list", given());
    const isHanded = (): boolean =>
      [...given(), conditions.termOf(receiver ?? NIL)].some((term, at) =>
        has(term, (part) => slotOf(part)?.owner === "caller" && (at < args.length || !isIdentity(part))),
      );
    return [
      ...(power ? effect({ act: "power", name: power[1], value: subject() }) : []),
      ...(targets.length === 0 && YIELDS.test(name)
        ? effect({
            act: "pause",
            name: method,
            value: /^(?:wait|delay)$/.test(method) ? (given()[0] ?? constantTerm(0)) : constantTerm(null),
          })
        : []),
      ...(isUnseen && !power && !namesLogger(name) && isHanded()
        ? effect({ act: "unseen", name: method, value: derivedTerm("list", given()) })
        : []),
    ];
  }

  private acknowledgements(): GameEffect[] {
    const last = this.run.events.at(-1);
    if (this.run.entry?.kind !== "receipt" || !last) return [];
    const event = { ...last, stack: undefined, deferral: undefined, loop: undefined };
    const { conditions } = this.readingAt(event);
    return this.run.returns
      .flatMap(({ value, facts, site }) => (facts ? alternativesOf(value, facts, site) : []))
      .flatMap(({ value, facts, site }) =>
        site && /\.(?:PurchaseGranted|ReceiptDecision\.Processed)$/.test(nameOf(value))
          ? this.at({ ...event, site }, conditions.pathTo(facts), {
              act: "acknowledge",
              name: "the receipt",
              value: conditions.termOf(constant(true)),
            })
          : [],
      );
  }
}

/** An entry point that is set up only in Studio, or only for staff, is behind that test. */
function setUpsOf(readers: readonly MoveReader[], state: GameState): Map<Site, Formula> {
  const sites = new Set(readers.flatMap(({ run }) => run.entry?.site ?? []));
  const setUps = new Map<Site, Formula>();
  for (const { run, terms } of readers) {
    const events = run.events.filter(({ site }) => sites.has(site));
    if (events.length === 0) continue;
    const conditions = new GameConditions(run, terms);
    const paths = new Paths(state);
    for (const { site, facts } of events) {
      const tests = paths.testsOf({ when: withinBudget(() => conditions.pathTo(facts)) ?? true }) ?? [];
      const gate = tests.find(({ sense, holds }) => sense === "privilege" && holds);
      if (gate) setUps.set(site, gate.atom);
    }
  }
  return setUps;
}

/** Maps any run of a game. */
export function gameMapper(analysis: Analysis, economy: Economy): (run: Run) => GameEntry[] {
  const { readers, state } = surveyOf(analysis, economy.valuables);
  const { tables } = state;
  const setUps = setUpsOf([...readers.values()], state);
  return (run) => {
    const { entry, handler } = run;
    const moves = readers.get(run);
    if (!entry || !handler || !moves) return [];
    const reader = new EntryReader(moves, tables, state, economy, setUps.get(entry.site) ?? true);
    const read = withinBudget(() => reader.read());
    const effects = read ?? [];
    const unknown = effects
      .filter(({ act }) => act === "unseen")
      .map(({ name, site, index }) => ({ reason: `\`${name}\` was not followed`, site, index, mayGuard: true }));
    const tangled = effects.find((effect) => effect.act === "gain" && !reader.paths.isExact(effect));
    if (tangled)
      unknown.push({
        reason: "its conditions are too tangled to judge every grant",
        site: tangled.site,
        index: tangled.index,
        mayGuard: true,
      });
    if (!read || !run.complete)
      unknown.push({ reason: "it could not be followed to the end", site: entry.site, index: 0, mayGuard: true });
    return [
      {
        kind: entry.kind,
        label: entry.label,
        site: entry.site,
        handler: handler.site,
        functions: [...run.functions].map(([form, file]) => siteOf(file, form)),
        effects,
        changes: effects.filter((effect): effect is Change => effect.slot !== undefined),
        looks: reader.looks,
        unknown,
        state,
        paths: reader.paths,
        trigger: entry.details?.trigger,
      },
    ];
  };
}
