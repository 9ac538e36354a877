import ms from "ms";
import type { Analysis } from "../analyse.js";
import type { Change } from "../change.js";
import { libraryCalls } from "../flow/events.js";
import { candidatesOf, constantOf, contentsOf, fieldOf } from "../flow/resolve.js";
import type { Call } from "../flow/run.js";
import type { Value } from "../flow/values.js";
import { Conditions } from "../map/conditions.js";
import { offsetOf } from "../map/relations.js";
import { skipsVerification } from "../map/term-reader.js";
import { LIFETIMES, PROTECTIONS, type Protection } from "../models/protections.js";
import { EXPIRING_RECORD, namesCredential, namesExpiry } from "../names.js";
import type { Site } from "../source-file.js";
import { functionsAround } from "../symbols.js";
import { counterpartsOf, type EntryPair } from "./pairing.js";

/** Compares the guards that a library keeps on the program's behalf: its options, and how long a credential lasts. */

/** A lifetime that is tuned a little is no weakening. */
const MUCH_LONGER = 4;

export interface LostProtection {
  readonly option: string;
  readonly opens: string;
  readonly site: Site;
  readonly before: Site;
}

function optionIn(call: Call, names: readonly string[]): Value | undefined {
  const search = (record: Value, depth: number): Value | undefined =>
    names.map((name) => fieldOf(record, name)).find(Boolean) ??
    (depth > 0
      ? candidatesOf(record)
          .flatMap(contentsOf)
          .map(({ value }) => (value.kind === "object" ? search(value, depth - 1) : undefined))
          .find(Boolean)
      : undefined);
  return (
    names.map((name) => call.named?.get(name)).find(Boolean) ??
    [...call.args, ...(call.named?.values() ?? [])].map((arg) => search(arg, 1)).find(Boolean)
  );
}

function isOff(call: Call, { options, isOff: test, offByDefault }: Protection): boolean | undefined {
  const value = optionIn(call, options);
  // Options that come from elsewhere may hold it.
  if (!value)
    return call.moreNamed || call.args.some((arg) => arg.kind === "object" && arg.bases.length > 0)
      ? undefined
      : offByDefault;
  return [value, ...contentsOf(value).map((item) => item.value)].some((one) => test(constantOf(one)));
}

function secondsOf(call: Call, value: Value): number | undefined {
  const literal = constantOf(value);
  if (typeof literal === "string")
    return (ms(literal as ms.StringValue) as number | undefined) && ms(literal as ms.StringValue) / 1000;
  return offsetOf(new Conditions(call.run).termOf(value));
}

/** The calls of changed files, by what they call and the function that they stand in. */
function callsIn(change: Change, analyses: readonly Analysis[], isOld: boolean): Map<string, Call[]> {
  const calls = new Map<string, Call[]>();
  for (const { runs, program } of analyses) {
    for (const call of runs.flatMap(libraryCalls)) {
      if (
        !PROTECTIONS.some(({ library }) => library.test(call.name)) &&
        !LIFETIMES.some(([library]) => library.test(call.name))
      )
        continue;
      // A look at a token's claims before it is verified has no checks to lose.
      if (skipsVerification(call)) continue;
      const path = isOld ? change.newPathOf(call.site.file.path) : call.site.file.path;
      const key = [call.name, path, call.run.entry?.label, functionsAround(program, call.site).at(-1)?.name].join();
      calls.set(key, [...(calls.get(key) ?? []), call]);
    }
  }
  return calls;
}

function lostBetween(olds: readonly Call[], call: Call): LostProtection[] {
  const [old] = olds as [Call];
  const switches = PROTECTIONS.filter(
    (row) =>
      row.library.test(call.name) && isOff(call, row) === true && olds.every((each) => isOff(each, row) === false),
  );
  const lifetimes = LIFETIMES.filter(([library]) => library.test(call.name))
    .flatMap(([, options]) => options)
    .filter((option) => {
      const [before, now] = [olds.map((each) => optionIn(each, [option])), optionIn(call, [option])];
      const isSlack = /tolerance|leeway/i.test(option);
      if (!now) return !isSlack && before.every(Boolean) && !optionIn(call, ["expiresIn", "exp"]) && !call.moreNamed;
      const longest = Math.max(
        ...before.map((value, at) =>
          value ? (secondsOf(olds[at] as Call, value) ?? Infinity) : isSlack ? 300 : Infinity,
        ),
      );
      const seconds = secondsOf(call, now) ?? 0;
      return seconds > longest && seconds >= MUCH_LONGER * longest;
    });
  return [
    ...switches.map(({ options, opens }) => ({
      option: options.find((name) => optionIn(call, [name]) ?? optionIn(old, [name])) ?? "",
      opens,
    })),
    ...lifetimes.map((option) => ({ option, opens: "A stolen or old token now works for far longer" })),
  ].map((lost) => ({
    ...lost,
    site: optionIn(call, [lost.option])?.site ?? call.site,
    before: optionIn(old, [lost.option])?.site ?? old.site,
  }));
}

export function lostOptions(
  change: Change,
  analyses: (side: "base" | "head") => readonly Analysis[],
): LostProtection[] {
  const now = callsIn(change, analyses("head"), false);
  const before = now.size > 0 ? callsIn(change, analyses("base"), true) : now;
  return [...now].flatMap(([key, calls]) =>
    calls.flatMap((call) => (before.has(key) ? lostBetween(before.get(key) ?? [], call) : [])),
  );
}

/** A stored credential whose end is now set much further off. */
export function longerLives({ base, head }: EntryPair): LostProtection[] {
  if (!base || !head) return [];
  return head.effects.flatMap((effect) => {
    const isCredential = [effect.name, ...effect.written.map(({ field }) => field)].some(
      (name) => namesCredential(name) || EXPIRING_RECORD.test(name),
    );
    return (isCredential ? effect.written : []).flatMap(({ field, term }) => {
      const olds = namesExpiry(field) ? counterpartsOf(effect, base, head) : [];
      const longest = Math.max(
        ...olds
          .flatMap(({ written }) => written.filter((one) => one.field === field))
          .map((one) => offsetOf(one.term) ?? Infinity),
      );
      const isLonger = longest > 0 && (offsetOf(term) ?? 0) >= MUCH_LONGER * longest;
      return isLonger && olds[0]
        ? [
            {
              option: field,
              opens: "A stolen or old credential now works for far longer",
              site: effect.site,
              before: olds[0].site,
            },
          ]
        : [];
    });
  });
}
