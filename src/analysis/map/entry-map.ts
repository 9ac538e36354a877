import type { Vocabulary } from "../../settings/settings.js";
import type { Analysis } from "../analyse.js";
import { operandsOf } from "../flow/derive.js";
import { eventsOf } from "../flow/events.js";
import type { Call, Run } from "../flow/run.js";
import { prismaFields, type Declared } from "../models/stores/prisma-schema.js";
import { queriesMadeBy } from "../models/stores/queries.js";
import { holdsCredential } from "../names.js";
import { siteOf, type Site } from "../source-file.js";
import { Conditions } from "./conditions.js";
import { withinBudget } from "./diagram.js";
import type { Effect } from "./effect.js";
import { EffectReader } from "./effect-reader.js";
import { shareDiagram } from "./guards.js";
import { has, isCaller, isStored } from "./terms.js";
import { toolsServedBy, type ServedTool } from "./tools.js";

/** Where a guard or an effect may lie unseen. */
export interface Unknown {
  readonly reason: string;
  readonly site: Site;
  /** It comes before the events from this one on. */
  readonly index: number;
  /** It was handed the caller, a row or the whole request, so it may decide who gets by. */
  readonly mayGuard: boolean;
}

/** One entry point's row of the map. It holds on to no run. */
export interface MappedEntry {
  /** `function` is code that no known entry point reaches, run with symbolic arguments. */
  readonly kind: string;
  readonly label: string;
  readonly site: Site;
  readonly handler: Site;
  /** Every function that it goes through. */
  readonly functions: readonly Site[];
  readonly effects: readonly Effect[];
  readonly unknown: readonly Unknown[];
  /** The agent tools that it serves: one, or all those of a handler that picks by name. */
  readonly tools?: readonly ServedTool[];
  /** What the project's schema file declares. */
  readonly schema?: readonly Declared[];
  /** The columns that it shows to hold a credential. */
  readonly secrets?: readonly { readonly resource: string; readonly field: string }[];
}

function unknownAt(call: Call, conditions: Conditions): Unknown[] {
  const { targets, result, name, site, index, method } = call;
  const isUnfollowed = targets.length > 0 && result?.kind === "result" && result.call.site === site;
  const isUnresolved =
    targets.length === 0 && name.startsWith("?") && result?.kind === "result" && result.passes === "opaque";
  if (!(isUnfollowed || isUnresolved) || queriesMadeBy(call).length > 0) return [];
  const given = operandsOf(call).filter((operand) => operand !== call.receiver);
  const isRequest = given.some(
    (value) =>
      value.kind === "object" && value.bases.some((base) => base.kind === "external" && base.name.startsWith("<")),
  );
  const mayGuard =
    isRequest ||
    given.some((value) => has(conditions.termOf(value), (part) => isCaller(part) || (isUnfollowed && isStored(part))));
  if (!mayGuard && !isUnfollowed) return [];
  return [
    { reason: `\`${method}\` ${isUnfollowed ? "was not followed" : "could not be resolved"}`, site, index, mayGuard },
  ];
}

/** The row of an entry point, or of a function that none reaches. */
export function mapOf(
  { program, runs }: Pick<Analysis, "runs" | "program">,
  run: Run,
  names: Vocabulary = {},
): MappedEntry[] {
  const { entry, handler } = run;
  if (!handler || (!entry && !handler.form.name)) return [];
  const conditions = new Conditions(run);
  const read = withinBudget(() => ({
    effects: new EffectReader(run, conditions).read(),
    unknown: eventsOf(run, "call").flatMap((call) => unknownAt(call, conditions)),
  }));
  const site = entry?.site ?? handler.site;
  const { effects = [], unknown = [] } = read ?? {};
  if (!read || !run.complete)
    unknown.push({ reason: "it could not be followed to the end", site, index: 0, mayGuard: true });
  shareDiagram(effects);
  return [
    {
      kind: entry?.kind ?? "function",
      label: entry ? (entry.route ?? entry.label) : handler.form.name,
      site,
      handler: handler.site,
      functions: [...run.functions].map(([form, file]) => siteOf(file, form)),
      effects,
      unknown,
      tools: entry?.kind === "tool" ? toolsServedBy(run, effects, runs[0]?.file.path ?? "", names) : undefined,
      schema: effects.some(({ shown, included }) => shown?.includes("") === true || Boolean(included?.length))
        ? program.once(prismaFields)
        : undefined,
      secrets: [
        ...conditions.columns(),
        ...effects.flatMap(({ resource, written }) => written.map(({ field }) => ({ resource, field }))),
      ].filter(({ field }) => holdsCredential(field) && !field.includes(".")),
    },
  ];
}
