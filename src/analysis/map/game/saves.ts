import { contentsOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { ANY_ELEMENT, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { LOADS, storeOf } from "../../models/roblox/platform.js";
import { namesRecord } from "../../names.js";
import type { Move, MoveReader } from "./moves.js";
import { ANY, childOf, isInRecord, lookUpsIn, namesIn, RECORD, slotOf, type Slot } from "./slots.js";
import type { Tables } from "./tables.js";
import type { GameTerms } from "./term-reader.js";

/** Which of a game's state outlasts a visit: what comes from a load, or reaches a save. */

const MAX_INGREDIENTS = 300;
const MAX_TEMPLATE_DEPTH = 3;

export const prefixesOf = memoized(({ resource }: Slot): string[] =>
  resource.split("/").map((_, at, steps) => steps.slice(0, at + 1).join("/")),
);

/** Every value that goes into one. */
export function ingredientsOf(value: Value, run: Run): Value[] {
  const found = new Set([value]);
  for (const one of found) {
    if (found.size > MAX_INGREDIENTS) break;
    if (one.kind === "choice") for (const option of one.options) found.add(option.value);
    else if (one.kind === "operation") for (const operand of one.operands) found.add(operand);
    else if (one.kind === "result") for (const operand of one.call.args) found.add(operand);
    else if (one.kind === "member" && !/^(?:member|external|object)$/.test(one.object.kind)) found.add(one.object);
    else if (one.kind === "object" && one.run === run)
      for (const part of [...contentsOf(one).map((write) => write.value), ...one.bases]) found.add(part);
  }
  return [...found];
}

const isLoad = ({ name }: Call): boolean =>
  LOADS.test(name.replace(/(?<=Async|\.load)\(\)[.\w()]*$/, "")) && !/http/i.test(name);

export class Saves {
  /** For each field of a new player's record, the keys that it starts with. */
  readonly templates = new Map<string, string[]>();
  /** Whether the game loads or saves anything at all. */
  isUsed = false;
  /** Resources that are loaded or saved, with all below them. */
  private readonly saved = new Set<string>();
  /** Those that have something saved below them. */
  private readonly holders = new Set<string>();
  /** The same for instances, which scripts reach in many ways, by name. */
  private readonly fields = new Set<string>();
  /** Resources that hold what code out of sight gave. */
  private readonly foreign = new Set<string>();

  constructor(private readonly tables: Tables) {}

  isDurable = (slot: Slot): boolean => {
    const { medium, owner, field, steps } = slot;
    if (medium === "saved" || isInRecord(slot) || (medium === "unseen" && owner !== "shared")) return true;
    if (prefixesOf(slot).some((prefix) => this.saved.has(prefix))) return true;
    const isNamed = [field, ...steps].some((step) => typeof step === "string" && this.fields.has(step));
    return (
      medium !== "table" &&
      (isNamed ||
        (steps.length === 1 &&
          (this.fields.has(ANY) || (typeof steps[0] !== "string" && this.fields.size > 0 && owner === "caller"))))
    );
  };

  /** It is known to be gone once its player or its server is. */
  isFleeting = (slot: Slot): boolean =>
    slot.medium !== "unseen" && !this.isDurable(slot) && !prefixesOf(slot).some((prefix) => this.foreign.has(prefix));

  holdsSaved = (slot: Slot): boolean => this.isDurable(slot) || this.holders.has(slot.resource);

  /** It holds a player's saved record, so it is dropped only when they leave. */
  isSession = (resource: string): boolean => this.holders.has(resource);

  add(slot: Slot): void {
    const last = slot.steps.at(slot.steps.at(-1) === "Value" ? -2 : -1);
    // A loop over a list of names saves those names.
    const names =
      typeof last === "object" ? lookUpsIn(last).flatMap(({ table }) => this.tables.catalogue(table)?.keys ?? []) : [];
    if (slot.medium === "table") this.saved.add(slot.resource.replace(/(?:\/\*)+$/, ""));
    else if (names.length > 0) for (const name of names) this.fields.add(name);
    else
      this.fields.add(
        slot.steps.length === 1 && typeof last === "object" && slot.medium === "instance"
          ? ANY
          : slot.field === "Name"
            ? (namesIn(slot).at(-2) ?? "")
            : slot.field,
      );
    for (const prefix of prefixesOf(slot)) this.holders.add(prefix);
  }

  read({ run, terms }: MoveReader, moves: readonly Move[]): void {
    let hasLoaded = false;
    for (const call of run.events) {
      if (call.kind !== "call" || call.targets.length > 0) continue;
      hasLoaded ||= LOADS.test(call.name);
      this.noteSave(call, terms);
    }
    this.isUsed ||= hasLoaded;
    for (const { slot } of moves)
      if (isInRecord(slot))
        this.holders.add(
          [
            slot.root,
            ...slot.steps.slice(0, slot.steps.indexOf(RECORD)).map((step) => (typeof step === "string" ? step : ANY)),
          ].join("/"),
        );
    for (const { slot, stored, act } of moves)
      if (act === "set" || act === "insert" || act === "copy") this.noteSource(slot, stored, run, terms, hasLoaded);
  }

  private noteTemplate(value: Value, depth = 0): void {
    for (const { key, value: field } of depth > MAX_TEMPLATE_DEPTH ? [] : contentsOf(value)) {
      const name = stringOf(key);
      if (field.kind !== "object") continue;
      const held = contentsOf(field).filter(({ initial }) => initial);
      if (name)
        this.templates.set(
          name,
          held.flatMap((one) => stringOf(one.key === ANY_ELEMENT ? one.value : one.key) ?? []),
        );
      this.noteTemplate(field, depth + 1);
    }
  }

  private noteSave(call: Call, terms: GameTerms): void {
    const { method, name, args, result, run } = call;
    if (/GetProfileStore$|profile-?store\.New$|create(?:Collection|PlayerStore)$/i.test(name))
      for (const arg of args) this.noteTemplate(arg);
    const isOfStore = storeOf(call) !== undefined;
    if (!isOfStore && !(/^(?:Set|Save|write)$/.test(method) && /datastore2|collection/i.test(name))) return;
    const values = [...args.slice(Number(isOfStore)), ...(method === "UpdateAsync" && result ? [result] : [])];
    for (const part of values.flatMap((value) => ingredientsOf(value, run))) {
      const slot = part.kind === "object" || part.kind === "result" ? terms.holderOf(part) : slotOf(terms.of(part));
      if (!slot && part.kind === "member" && stringOf(part.key) === "Value" && part.object.kind === "member")
        this.fields.add(stringOf(part.object.key) ?? "");
      if (slot && slot.medium !== "saved")
        this.add(part.kind === "result" && part.call.method === "GetAttributes" ? { ...slot, field: ANY } : slot);
    }
  }

  /** Where what is stored came from: a load, or code out of sight. */
  private noteSource(slot: Slot, stored: Value, run: Run, terms: GameTerms, hasLoaded: boolean): void {
    // A session that holds a whole record has fields of its own beside it, which nothing saves.
    const fields = stored.kind === "object" && stored.run === run ? contentsOf(stored) : [];
    const records = fields.filter(({ key }) => namesRecord(stringOf(key) ?? ""));
    if (records.length > 0 && typeof slot.steps.at(-1) === "object") {
      for (const { key, value } of fields)
        if (value.kind !== "external") this.noteSource(childOf(slot, terms.stepOf(key)), value, run, terms, hasLoaded);
      this.holders.add(slot.resource);
      return;
    }
    // Data that is changed in a saved record is written back into it.
    const origin = slot.medium === "saved" || isInRecord(slot) ? slotOf(terms.of(stored)) : undefined;
    if (origin && origin.medium !== "saved" && !run.entry) this.add(origin);
    const parts = stored.kind === "constant" ? [] : ingredientsOf(stored, run);
    // A library hands what it loaded to a callback.
    const isHandedOver = stored.kind === "external" && stored.name.startsWith("?") && slot.medium === "table";
    const isLoaded = (part: Value): boolean =>
      part.kind === "result" ? isLoad(part.call) : part.kind === "member" && slotOf(terms.of(part))?.medium === "saved";
    if ((isHandedOver && hasLoaded) || parts.some(isLoaded)) {
      this.add(slot);
      for (const part of parts) this.noteTemplate(part);
    } else if (isHandedOver || parts.some((part) => part.kind === "result" && terms.of(part).key.startsWith("?")))
      this.foreign.add(slot.resource);
  }
}
