import {
  isInput,
  labelOf,
  memoized,
  shapeAppliedBy,
  shapesIn,
  termsOf,
  textOf,
  toolAt,
  toolsOf,
  type Analysis,
  type Change,
  type Run,
  type SchemaShape,
  type Site,
  type SourceFile,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { callsIn, headOf, siteInHandler, toolRuns } from "./calls.js";
import { looseningOf } from "./loosening.js";
import { uncheckedUses } from "./unenforced-schema.js";

/** A schema loosens where a line that constrains is replaced, or one that widens is added. */
const CONSTRAINT =
  /\b[zv]\.|\.(?:m[ia][nx]|regex|refine|strict|int|url|uuid|email|length|positive|nonnegative)\(|schema|parse|validate|\*\*|Field\(|Literal|Annotated|Enum|pattern|_length|\b[gl][et]=|: *(?:int|float|bool)\b|^\s*(?:export )?(?:const )?[A-Z_]{3,} *=/im;
const WIDENING = /passthrough|catchall|loose|\.or\(|extra *=/;
const SCHEMA_WORDS = /\bzod\b|valibot|pydantic|schema|\btool\b/i;

interface Held {
  readonly shape: SchemaShape;
  readonly site: Site;
  readonly run: Run;
}

/** The enforced schemas of each tool, by its name. Two servers in one repository can use the same name. */
function schemasOf(runs: readonly Run[]): Map<string, Held[]> {
  const schemas = new Map<string, Held[]>();
  const add = (name: string | undefined, held: Held): void => {
    if (name) schemas.set(name, [...(schemas.get(name) ?? []), held]);
  };
  for (const run of runs) {
    for (const { name, schema, enforced, site } of toolsOf(run))
      if (schema && enforced) add(name, { shape: schema, site, run });
    for (const call of callsIn(run)) {
      const shape = shapeAppliedBy(call);
      if (shape) add(toolAt(call)?.name, { shape, site: call.site, run });
    }
  }
  return schemas;
}

/** How many branches look at an argument. If there are more than before, the check has moved into the handler. */
function testsOf({ events }: Run, path: string): number {
  const field = path.replaceAll("[]", "").split(".").at(-1);
  const tests = events.flatMap((event) => (event.kind === "test" && event.value.marks !== 0 ? [event.value] : []));
  return tests.filter((test) =>
    termsOf(test).some((term) => isInput(term) && labelOf(term).split(".").at(-1) === field),
  ).length;
}

function mayTouchSchemas(change: Change): boolean {
  return change.files.some(({ path, oldPath, status }) => {
    const before = oldPath === undefined || status === "deleted" ? undefined : change.base.file(oldPath);
    if (before?.language === undefined || before.language === "luau" || !SCHEMA_WORDS.test(before.text)) return false;
    const after = change.head.file(path);
    const linesOf = ({ text, lines }: SourceFile, first: number, count: number): string =>
      text.slice(lines.startOf(first), lines.startOf(first + count));
    return change
      .hunksOf(path)
      .some(
        ({ oldStart, oldLines, newStart, newLines }) =>
          CONSTRAINT.test(linesOf(before, oldStart, oldLines)) ||
          (after !== undefined && WIDENING.test(linesOf(after, newStart, newLines))),
      );
  });
}

function reportOn(name: string, path: string, what: string): Omit<Report, "at"> {
  return {
    identity: [name, path],
    message: `In \`${name}\`, ${path ? `\`${path}\`` : "the schema"} ${what}.`,
    impact: "Values that the schema used to refuse now reach the handler, which was written to rely on it.",
    reproduction: `Call ${name} with ${path || "arguments"} that the old schema refused.`,
    fix: "Restore the constraint, or check the value in the handler before it is used.",
    regressionTest: `Call \`${name}\` with a value outside the old constraint, and assert that it is refused.`,
  };
}

const placeOf = ({ site }: Held): string => `${site.file.path} ${textOf(headOf(site))}`;

const shapesByPath = memoized(({ shape }: Held) => new Map(shapesIn(shape)));

function* loosenings(name: string, before: Held, others: readonly Held[], after: readonly Held[]): Iterable<Report> {
  // A schema that the tool already applied elsewhere, such as to a reply, can stand in for this one but is not its heir.
  const elsewhere = new Set(others.map(placeOf).filter((place) => place !== placeOf(before)));
  for (const [path, old] of shapesIn(before.shape)) {
    const successors = after.flatMap((held) => {
      const shape = shapesByPath(held).get(path);
      return shape ? [{ ...held, shape, loosening: looseningOf(old, shape) }] : [];
    });
    const first = successors.find((held) => !elsewhere.has(placeOf(held)));
    if (!first?.loosening || successors.some(({ loosening }) => !loosening)) continue;
    if (path !== "" && testsOf(first.run, path) > testsOf(before.run, path)) continue;
    yield {
      ...reportOn(name, path, first.loosening),
      at: headOf(first.shape.site ?? first.site),
      removed: old.site,
    };
  }
}

export const loosenedSchema: Rule = {
  id: "mcp/loosened-schema",
  category: "tool-validation",
  severity: "high",
  title: "A tool's schema was loosened",
  invariant: "A change keeps the constraints that a tool's handler relies on.",
  surfaces: ["mcp-tools"],
  reference: {
    risk: "A pattern, an enum or a bound in a schema is often a tool's only check. The handler does not change when it goes, so nothing else in the diff shows what was lost.",
    file: "server.ts",
    before:
      'import { z } from "zod";\nserver.tool("show", { id: z.string().regex(/^\\w+$/) }, ({ id }) => notes.get(id));\n',
    wrong: 'import { z } from "zod";\nserver.tool("show", { id: z.string() }, ({ id }) => notes.get(id));\n',
    right:
      'import { z } from "zod";\nserver.tool("show", { id: z.string().regex(/^\\w+$/).max(40) }, ({ id }) => notes.get(id));\n',
    limits:
      "Tools are paired by name, so a renamed tool is judged as a new one. A further value in an enum, a modestly raised bound and a rewritten pattern that keeps its anchors are not reported.",
  },
  *checkChange(change, { analyses }) {
    const runsOf = (side: readonly Analysis[]): Run[] => side.flatMap(toolRuns);
    const headRuns = mayTouchSchemas(change) ? runsOf(analyses("head")) : [];
    if (headRuns.length === 0) return;
    const baseRuns = runsOf(analyses("base"));
    const [base, head] = [schemasOf(baseRuns), schemasOf(headRuns)];
    for (const [name, schemas] of base)
      for (const before of schemas) yield* loosenings(name, before, schemas, head.get(name) ?? []);
    const alreadyUnchecked = new Set(baseRuns.flatMap(uncheckedUses).map(({ tool }) => tool.name));
    for (const { tool, call } of headRuns.flatMap(uncheckedUses)) {
      const [before] = base.get(tool.name) ?? [];
      if (before && !head.has(tool.name) && !alreadyUnchecked.has(tool.name))
        yield {
          ...reportOn(tool.name, "", "is no longer enforced"),
          at: siteInHandler(call),
          run: call.run,
          removed: before.site,
        };
    }
  },
};
