import type { Place } from "../../checks/rule.js";
import {
  codeOf,
  demandOf,
  guardsOf,
  type Effect,
  type Guard,
  type MappedEntry,
  type Shape,
  type Site,
} from "../analysis/index.js";
import { has, isInputTerm } from "../analysis/map/terms.js";
import { lineOf } from "../analysis/source-file.js";

/** The map as plain data: what `gatehouse map --format json` prints. */

export interface ShownGuard extends Place {
  readonly shape: Shape;
  /** As its author wrote it, where that is short. */
  readonly text: string;
  /** What it demands, in the map's own words. */
  readonly demands: string;
  /** False for one side of an `or`. */
  readonly required: boolean;
}

export interface ShownEffect extends Place {
  readonly kind: Exclude<Effect["kind"], "call">;
  readonly resource: string;
  /** For a dangerous call: its kind, such as `shell`, and whether the value that matters holds the caller's input. */
  readonly danger?: string;
  readonly fromCaller?: boolean;
  /** The fields that it writes. */
  readonly fields: readonly string[];
  /** Its guards, as places in the entry point's list of them. */
  readonly guards: readonly number[];
}

export interface EntryPoint extends Place {
  readonly kind: string;
  readonly label: string;
  readonly guards: readonly ShownGuard[];
  readonly effects: readonly ShownEffect[];
  readonly unknown: readonly (Place & { readonly reason: string })[];
}

export const isChange = ({ kind }: ShownEffect): boolean => kind === "create" || kind === "write" || kind === "delete";

export const guardsOn = (effect: ShownEffect, entry: EntryPoint): ShownGuard[] =>
  effect.guards.flatMap((index) => entry.guards[index] ?? []);

const distinct = <T>(items: readonly T[], keyOf: (item: T) => string): T[] =>
  [...new Map(items.toReversed().map((item) => [keyOf(item), item])).values()].reverse();

/** `pathOf` gives the file that holds a script. */
export function entryPointOf(entry: MappedEntry, pathOf: (path: string) => string): EntryPoint {
  const placeOf = (site: Site = entry.site): Place => ({ path: pathOf(site.file.path), line: lineOf(site) });
  const known = entry.effects.filter((effect): effect is Effect & Pick<ShownEffect, "kind"> => effect.kind !== "call");
  // A test of an input that decides no dangerous call is validation, which would crowd out the rest.
  const shownOf = (effect: Effect): Guard[] =>
    guardsOf(effect).guards.filter(
      ({ shape }) => shape !== "confinement" || effect.kind === "danger" || entry.kind === "remote",
    );
  const guards = distinct((known.length > 0 ? known : entry.effects).flatMap(shownOf), demandOf);
  const places = new Map(guards.map((guard, at) => [demandOf(guard), at]));
  const effects = known.map((effect) => ({
    kind: effect.kind,
    resource: effect.name,
    ...(effect.kind === "danger" && { danger: effect.resource, fromCaller: has(effect.subject, isInputTerm) }),
    fields: effect.written.map(({ field }) => field),
    guards: shownOf(effect).map((guard) => places.get(demandOf(guard)) ?? -1),
    ...placeOf(effect.site),
  }));
  return {
    kind: entry.kind,
    label: entry.label,
    ...placeOf(),
    guards: guards.map((guard) => ({
      shape: guard.shape,
      text: codeOf(guard),
      demands: demandOf(guard),
      required: guard.required,
      ...placeOf(guard.atom.site),
    })),
    effects: distinct(effects, (effect) => JSON.stringify(effect)),
    unknown: distinct(entry.unknown, ({ reason }) => reason).map(({ reason, site }) => ({ reason, ...placeOf(site) })),
  };
}
