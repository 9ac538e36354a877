import { callsTo } from "../../flow/events.js";
import type { Facts } from "../../flow/facts.js";
import { alternativesOf } from "../../flow/flows.js";
import { fieldOf, nameOf } from "../../flow/resolve.js";
import type { Call, Event, Run } from "../../flow/run.js";
import { NIL, type Value } from "../../flow/values.js";
import { isOwnOrUnknown, POWERS, YIELDS } from "../../models/roblox/platform.js";
import { namesLogger, namesPacing, namesTelling } from "../../names.js";
import { contains, siteOf, textOf, type Site } from "../../source-file.js";
import { withinBudget } from "../diagram.js";
import type { EffectKind } from "../effect.js";
import type { Unknown } from "../entry-map.js";
import { and, type Formula } from "../formula.js";
import type { Guarded } from "../guards.js";
import { constantTerm, derivedTerm, has, type Term } from "../terms.js";
import { GameConditions } from "./conditions.js";
import type { Act, Change, GameEffect, GameEntry, Look } from "./entry.js";
import type { Move, MoveReader } from "./moves.js";
import { Paths } from "./paths.js";
import { isOfRow, requestOf, wordsIn } from "./requests.js";
import { isIdentity, nameOfSlot, slotOf, slotsIn, type Slot } from "./slots.js";
import type { GameState } from "./state.js";
import { isRight, SHAPES } from "./tests.js";

/** Puts one run of a game on the map. */

/** A helper that one request calls over and over shows what it does in the first few. */
const MAX_VISITS = 6;
const MAX_ASKED = 24;
const NONE = constantTerm(null);
const KINDS: Readonly<Partial<Record<Act, EffectKind>>> = {
  insert: "create",
  remove: "delete",
  power: "danger",
  pause: "call",
  unseen: "call",
  acknowledge: "call",
};

type Details = Pick<GameEffect, "act" | "name" | "value"> &
  Partial<Pick<GameEffect, "slot" | "stored" | "readAt" | "amounts">>;

export class RunReader {
  readonly paths: Paths;
  private readonly run: Run;
  private readonly conditions: GameConditions;
  /** Where a value first came from a call. */
  private readonly givers = new Map<Value | undefined, Site>();
  private readonly visits = new Map<string, number>();
  /** The slots of which a copy was made, which is changed first and written back later. */
  private readonly drafts = new Set<string>();
  /** What held where the entry point was set up. */
  private setUp: Formula = true;

  constructor(
    private readonly moves: MoveReader,
    private readonly state: GameState,
  ) {
    this.run = moves.run;
    this.paths = new Paths(state);
    this.conditions = new GameConditions(this.run, moves.terms, (atom) => isRight(atom, state));
  }

  read(setUp: Formula): GameEntry {
    const { run, state, paths, moves } = this;
    const { entry, handler, file } = run;
    this.setUp = setUp;
    const looks: Look[] = [];
    const read = withinBudget(() => this.effectsOf(looks));
    const effects = read ?? [];
    const site = entry?.site ?? handler?.site ?? siteOf(file, { start: 0, end: 0 });
    const gapAt = (reason: string, at: Pick<Unknown, "site" | "index">): Unknown => ({
      reason,
      site: at.site,
      index: at.index,
      mayGuard: true,
    });
    const tangled = effects.find((effect) => effect.act === "gain" && !paths.isExact(effect));
    return {
      kind: entry?.kind ?? "function",
      label: [entry?.label ?? "", ...wordsIn(run).map(([, word]) => word)].join(" "),
      site,
      handler: this.pickedHandler() ?? handler?.site ?? site,
      functions: [...run.functions].map(([form, source]) => siteOf(source, form)),
      effects,
      changes: effects.filter((effect): effect is Change => effect.slot !== undefined),
      unknown: [
        ...effects.filter(({ act }) => act === "unseen").map((one) => gapAt(`\`${one.name}\` was not followed`, one)),
        ...(tangled ? [gapAt("its conditions are too tangled to judge every grant", tangled)] : []),
        ...(read && run.complete ? [] : [gapAt("it could not be followed to the end", { site, index: 0 })]),
      ],
      effectAt: (event, facts) => this.effectAt(event, facts),
      run,
      looks,
      state,
      paths,
      moves,
    };
  }

  effectAt(event: Event, facts?: Facts): GameEffect {
    return this.effectOf(event, { act: "other", name: "", value: NONE }, [facts]);
  }

  /** The function that the run's row of a table of handlers stands for. A wrapper's is the one that it was handed. */
  private pickedHandler(): Site | undefined {
    const { events, picked = [] } = this.run;
    const pick = picked.at(-1);
    const frames = pick ? events.slice(pick.from).flatMap(callsTo) : [];
    const frame = frames.findLast((one) => pick && isOfRow(pick, one.function));
    const wrapped = frames.find(
      ({ parent, function: { site } }) =>
        parent === frame &&
        !contains(frame?.function.site ?? site, site) &&
        frame?.function.frame.slots.some((held) => held?.kind === "function" && held.site === site) &&
        frame.function.frame.form.depth > 0,
    );
    return (wrapped ?? frame)?.function.site;
  }

  private effectsOf(looks: Look[]): GameEffect[] {
    let effects: GameEffect[] = [];
    for (const event of this.run.events) {
      if (event.kind === "test") looks.push({ event, slots: this.slotsAskedBy(event.value) });
      if (event.kind === "call") effects.push(...this.ofCall(event));
      for (const move of this.moves.of(event))
        if (move.act === "commit") effects = this.committed(effects, move);
        else effects.push(...this.ofMove(move));
    }
    return [...effects, ...this.acknowledgements()]
      .filter(({ when }) => when !== false)
      .sort((a, b) => a.index - b.index);
  }

  /** The slots that a test reads, on either side of its `and`s and `or`s. */
  private slotsAskedBy(test: Value): Slot[] {
    const parts = new Set([test]);
    for (const part of parts) {
      if (parts.size > MAX_ASKED) break;
      if (part.kind === "choice") for (const { value } of part.options) parts.add(value);
      else if (part.kind === "operation" && part.operator === "not") parts.add(part.operands[0] ?? NIL);
    }
    return [...new Set([...parts].flatMap((part) => slotsIn(this.conditions.termOf(part))))];
  }

  /** The conditions of the first choice between amounts that goes into a sum. */
  private amountsIn(sum: Value): Formula[] {
    const parts = new Set(sum.kind === "operation" ? sum.operands.slice(1) : []);
    for (const part of parts) {
      if (parts.size > MAX_ASKED) break;
      if (part.kind === "operation") for (const operand of part.operands) parts.add(operand);
      const term = part.kind === "choice" && part.size <= MAX_VISITS ? this.conditions.termOf(part) : undefined;
      if (part.kind === "choice" && term?.kind === "derived" && term.by === "either")
        return part.options.map(({ facts }) => this.conditions.pathTo(facts));
    }
    return [];
  }

  private whenOf(...all: readonly (Facts | undefined)[]): Formula {
    return and(this.setUp, ...all.map((facts) => withinBudget(() => this.conditions.pathTo(facts)) ?? true));
  }

  /** What was done to a copy of a record happens when the copy is written back. */
  private committed(effects: GameEffect[], { slot, event, also }: Move): GameEffect[] {
    if (!this.drafts.has(slot.key) && event.kind !== "call") return effects;
    const when = this.whenOf(event.facts, ...also);
    return effects.map((effect) =>
      effect.slot?.key.startsWith(`${slot.key}/`) &&
      effect.index === effect.event.index &&
      this.paths.isPossible(effect.when, when) !== false
        ? this.guarded({ ...effect, index: Math.max(event.index, effect.index + 0.5), when: and(effect.when, when) })
        : effect,
    );
  }

  private guarded(effect: GameEffect): GameEffect {
    const guarded = (): Guarded => ({
      guards: (this.paths.testsOf(effect) ?? []).flatMap((test) => {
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

  private effectOf(event: Event, details: Details, also: Move["also"] = []): GameEffect {
    const { act, slot, name, value } = details;
    return this.guarded({
      kind: KINDS[act] ?? "write",
      resource: slot ? (slot.medium === "table" ? slot.resource : slot.field) : name,
      site: event.site,
      via: callsTo(event)
        .slice(1)
        .map(({ site }) => site),
      index: event.index,
      when: this.whenOf(event.facts, ...also),
      written: slot ? [{ field: slot.field, term: value, isFreeText: false }] : [],
      spread: [],
      event,
      slot,
      stored: NIL,
      request: requestOf(event, also),
      amounts: [],
      ...details,
    });
  }

  private at(event: Event, details: Details, also: Move["also"] = []): GameEffect[] {
    const visit = [
      event.site.file.path,
      event.site.start,
      details.act,
      details.slot?.key,
      details.value.kind,
      ...requestOf(event, also),
    ].join();
    this.visits.set(visit, (this.visits.get(visit) ?? 0) + 1);
    return (this.visits.get(visit) ?? 0) > MAX_VISITS ? [] : [this.effectOf(event, details, also)];
  }

  private ofMove({ event, slot, act, value, stored, also }: Move): GameEffect[] {
    if (slot.medium === "made") return [];
    const old = stored.kind === "operation" ? stored.operands[0] : undefined;
    const isKept = old?.label !== undefined && stored.site && textOf(stored.site).startsWith(`${old.label} `);
    const readAt = isKept ? (this.givers.get(old) ?? old.site) : undefined;
    const amounts = act === "gain" ? this.amountsIn(stored) : [];
    return this.at(event, { act, slot, value, stored, name: nameOfSlot(slot), amounts, readAt }, also);
  }

  private ofCall(call: Call): GameEffect[] {
    const { name, method, args, receiver = NIL, result, targets, site } = call;
    const termOf = (value: Value | undefined): Term => this.conditions.termOf(value ?? NIL);
    if (!this.givers.has(result)) this.givers.set(result, site);
    if (name === "table.clone") this.drafts.add(termOf(args[0]).key);
    const given = (): Term => derivedTerm("list", args.map(termOf));
    const power = targets.length === 0 && POWERS.find(({ call: pattern }) => pattern.test(name));
    const subject = power && power.on !== undefined ? [receiver, ...args][power.on] : undefined;
    const isUnseen =
      result?.kind === "result" && result.passes === "opaque" && result.call.site === site && isOwnOrUnknown(call);
    const isHanded = (): boolean =>
      [...args, receiver].some((value) =>
        has(termOf(value), (part) => slotOf(part)?.owner === "caller" && (value !== receiver || !isIdentity(part))),
      );
    const isHarmless = (): boolean => namesLogger(name) || namesPacing(name) || namesTelling(method);
    const seconds = /^(?:wait|delay)$/.test(method) ? (args[0] ? termOf(args[0]) : constantTerm(0)) : NONE;
    return [
      ...(power
        ? this.at(call, {
            act: "power",
            name: power.can,
            value: subject ? termOf(fieldOf(subject, "UserIds") ?? subject) : given(),
          })
        : []),
      ...(targets.length === 0 && YIELDS.test(name)
        ? this.at(call, { act: "pause", name: method, value: seconds })
        : []),
      ...(isUnseen && !power && !slotOf(termOf(result)) && !isHarmless() && isHanded()
        ? this.at(call, { act: "unseen", name: method, value: given() })
        : []),
    ];
  }

  private acknowledgements(): GameEffect[] {
    const last = this.run.events.at(-1);
    if (this.run.entry?.kind !== "receipt" || !last) return [];
    return this.run.returns
      .flatMap(({ value, facts, site }) => (facts ? alternativesOf(value, facts, site) : []))
      .flatMap(({ value, facts, site }) =>
        site && /\.(?:PurchaseGranted|ReceiptDecision\.Processed)$/.test(nameOf(value))
          ? this.at(
              { ...last, stack: undefined, deferral: undefined, loop: undefined, site, facts },
              { act: "acknowledge", name: "the receipt", value: NONE },
            )
          : [],
      );
  }
}
