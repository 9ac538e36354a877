import { expect, it } from "vitest";
import { rules } from "../../checks/index.js";
import { fixturesOf } from "../support/fixtures.js";
import { reviewFiles, scanFiles } from "../support/run.js";

type Fixture = ReturnType<typeof fixturesOf>[number];

const SOURCE = /\.(?:[cm]?[jt]sx?|py|luau?)$/;
const DECLARED =
  /\b(?:function|def) +(?:\w+[.:])*(\w+) *[(<]|\bconst +(\w+)(?:: *[\w<>.]+)? *= *(?:async *)?(?:\([^()]*\)|\w+)(?:: *[^=\n]+)? *=>/g;
const CALLED_BY_FRAMEWORKS =
  /^(?:[A-Z]+|ProcessReceipt|_.*|Knit\w+|[oO]n[A-Z_]\w*|canActivate|(?:get|has|perform|check)_(?:queryset|object|permissions?|object_permissions?|create|update|destroy|serializer\w*|current_user)|process_\w+|lambda_handler)$/;

/** Gives a meaningless name to each function of two or more words that the fixture declares. Nothing if it has none. */
function scrambled(fixture: Fixture): Fixture | undefined {
  const files = [fixture.base ?? {}, fixture.flawed, fixture.fixed].flatMap((version) => Object.entries(version));
  const stems = new Set(files.flatMap(([path]) => path.split(/[/.]/)));
  const declared = files.flatMap(([path, text]) => (SOURCE.test(path) ? [...text.matchAll(DECLARED)] : []));
  const names = [...new Set(declared.map((match) => match[1] ?? match[2]!))].filter(
    (name) => /[a-z][A-Z]|[a-z]_[a-z]/.test(name) && !CALLED_BY_FRAMEWORKS.test(name) && !stems.has(name),
  );
  if (names.length === 0) return undefined;
  const renamed = (text: string) =>
    text.replace(/\w+/g, (word) => (names.includes(word) ? `zq${names.indexOf(word)}x` : word));
  const inFiles = (version: Record<string, string>) =>
    Object.fromEntries(Object.entries(version).map(([path, text]) => [path, SOURCE.test(path) ? renamed(text) : text]));
  return {
    name: fixture.name,
    base: fixture.base && inFiles(fixture.base),
    flawed: inFiles(fixture.flawed),
    fixed: inFiles(fixture.fixed),
    settings: JSON.parse(renamed(JSON.stringify(fixture.settings))),
  };
}

async function rulesFinding({ base, settings, ...versions }: Fixture, version: "flawed" | "fixed") {
  const head = versions[version];
  const { findings } = await (base ? reviewFiles(base, head, settings) : scanFiles(head, settings));
  return findings.filter(({ severity }) => version === "flawed" || severity !== "low").map(({ rule }) => rule);
}

/** The other packs know approvals, actors and leases by their names, which the settings can add to. */
const BY_SHAPE = /^(?:access|roblox|injection)\//;

it("loses at most one catch in ten when functions have meaningless names, and raises no new alarm", async () => {
  const fixtures = rules.flatMap(({ id }) => fixturesOf(id).map((fixture) => ({ id, fixture })));
  const [lost, alarms] = [[] as string[], [] as string[]];
  let tried = 0;
  for (const { id, fixture } of fixtures) {
    const renamed = scrambled(fixture);
    if (!renamed) continue;
    if (BY_SHAPE.test(id)) {
      tried++;
      if (!(await rulesFinding(renamed, "flawed")).includes(id)) lost.push(`${id}/${fixture.name}`);
    }
    const usual = await rulesFinding(fixture, "fixed");
    for (const rule of await rulesFinding(renamed, "fixed"))
      if (!usual.includes(rule)) alarms.push(`${id}/${fixture.name}: ${rule}`);
  }
  expect(alarms).toEqual([]);
  expect(tried).toBeGreaterThan(0);
  expect(lost.length, lost.join("\n")).toBeLessThanOrEqual(tried / 10);
});
