import * as z from "zod";
import { faultIn } from "./house-rules.js";
import { CONCEPTS, READER_MODES, SEVERITIES } from "./settings.js";

const SINK_CATEGORIES = [
  "command-injection",
  "path-escape",
  "sql-injection",
  "ssrf",
  "unsafe-parsing",
  "remote-validation",
] as const;

/** YAML 1.1's words for true and false, which people still type. */
const SWITCH_WORDS: Readonly<Record<string, boolean>> = {
  on: true,
  yes: true,
  true: true,
  off: false,
  no: false,
  false: false,
};

const toggle = z.preprocess(
  (value) => (typeof value === "string" ? (SWITCH_WORDS[value.toLowerCase()] ?? value) : value),
  z.boolean(),
);
const word = <const T extends string>(words: readonly [T, ...T[]]): z.ZodType<T> =>
  z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value === false ? "off" : value),
    z.enum(words),
  );
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));
const text = z.string().trim().min(1);
const texts = listOf(text);

const houseRule = z
  .strictObject({
    id: text.regex(/^[\w-]+$/, "an id has only letters, digits, `-` and `_`"),
    in: texts.optional().describe("The paths that it holds in. By default, all but tests."),
    mustCall: text.optional().describe("A function that entry points pass before any write."),
    neverCall: text.optional().describe("A function that is not to be called."),
    call: text.optional().describe("A function that only `onlyFrom` may call."),
    write: text.optional().describe("A table, or table.field, that only `onlyFrom` may write."),
    onlyFrom: texts.optional().describe("Functions, entry points' labels or paths."),
    message: text.optional().describe("What to do instead."),
    severity: word(SEVERITIES).optional(),
  })
  .superRefine((rule, context) => {
    const message = rule.in?.length === 0 ? "`in` lists no path" : faultIn(rule);
    if (message) context.addIssue({ code: "custom", message });
  });
const houseRules = z.array(houseRule).superRefine((all, context) => {
  for (const [index, { id }] of all.entries()) {
    if (all.findIndex((other) => other.id === id) < index)
      context.addIssue({ code: "custom", path: [index, "id"], message: `an earlier rule has the id \`${id}\`` });
  }
});

function keyedBy<T>(keys: readonly string[], value: z.ZodType<T>): z.ZodType<Record<string, T | undefined>> {
  return z.strictObject(Object.fromEntries(keys.map((key) => [key, value.optional()])));
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- LayerSettings is inferred from it
function buildSchema(ruleIds: readonly string[]) {
  const packNames = [...new Set(ruleIds.map((id) => id.slice(0, id.indexOf("/"))))];
  const packs = keyedBy(packNames, toggle).describe("Turns packs on or off. All are on by default.");
  const rules = keyedBy(ruleIds, word(["off", ...SEVERITIES])).describe(
    "Turns a rule off, or sets the severity of its findings.",
  );
  const argument = z.int().min(1).optional();
  const settings = {
    packs,
    rules,
    ignore: texts.describe("Paths that are not reviewed."),
    blockedPaths: texts.describe("Paths whose change needs a maintainer's waiver."),
    failOn: word(["fix-first", "block", "never"]).describe("The mildest verdict that fails the check."),
    overrides: z
      .array(z.strictObject({ paths: texts, packs: packs.optional(), rules: rules.optional() }))
      .describe("Rule sets for some paths. A later entry wins."),
    strict: toggle.describe("Whether changed source in a language that is not read is fix-first."),
    drafts: toggle.describe("Whether draft pull requests are reviewed."),
    requireRegressionTests: toggle.describe("Whether fixing a serious finding without touching a test is fix-first."),
    threadWaivers: toggle.describe("Whether a waiver counts in a review thread, as well as in the conversation."),
    secondOpinion: toggle.describe("Whether the operator's model is asked about high and critical findings."),
    secondReader: word(READER_MODES).describe(
      "Whether the operator's model reads each change, and the most that its findings can do.",
    ),
    models: z
      .strictObject({
        sources: z.array(z.strictObject({ function: text })),
        sinks: z.array(z.strictObject({ function: text, category: z.enum(SINK_CATEGORIES), argument })),
        validators: z.array(z.strictObject({ function: text, argument })),
      })
      .partial()
      .describe("The repository's own sources, sinks and validators."),
    names: keyedBy(CONCEPTS, texts).describe("The project's own names for concepts, besides the usual ones."),
    guarded: z
      .strictObject({ denyLists: texts, allowLists: texts, limits: texts, functions: texts })
      .partial()
      .describe("Further lists, limits and functions whose weakening is a finding."),
    economy: z
      .strictObject({ valuables: texts, grants: texts, spends: texts })
      .partial()
      .describe("A game's valuable fields, and the functions out of sight that grant and spend them."),
    public: texts.describe("Entry points that are meant to be open, as globs over labels such as GET /health."),
    houseRules: houseRules.describe("The repository's own rules."),
    approvedEffects: texts.describe("The approved outside effects, as globs over kind:target."),
  };
  const lockable = [
    ...Object.keys(settings),
    ...packNames.map((name) => `packs.${name}`),
    ...ruleIds.map((id) => `rules.${id}`),
  ];
  return z
    .strictObject({ ...settings, locked: listOf(z.enum(lockable)).describe("Keys that later layers cannot change.") })
    .partial();
}

/** What one file says under `review:`. */
export type LayerSettings = z.infer<ReturnType<typeof buildSchema>>;

const MANIFEST_KEYS =
  "name description url public hook_attributes redirect_url callback_urls setup_url setup_on_update request_oauth_on_install default_events default_permissions".split(
    " ",
  );

/** The schema of an `app.yml`. It may also be an App's manifest, whose keys are left alone. */
export function fileSchema(ruleIds: readonly string[]): z.ZodType<{ review?: LayerSettings }> {
  return z.strictObject({
    ...Object.fromEntries(MANIFEST_KEYS.map((key) => [key, z.unknown().optional()])),
    review: buildSchema(ruleIds).optional(),
  });
}

/** The same, for editors. */
export function jsonSchema(ruleIds: readonly string[]): Record<string, unknown> {
  return { title: "Gatehouse settings", ...z.toJSONSchema(fileSchema(ruleIds), { target: "draft-7", reused: "ref" }) };
}
