import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { weakenings as approval } from "../../../checks/approval/weakenings.js";
import { weakenings as injection } from "../../../checks/injection/weakenings.js";
import { weakenings as mcp } from "../../../checks/mcp/weakenings.js";
import { weakenings as pipeline } from "../../../checks/pipeline/weakenings.js";
import { weakenings as roblox } from "../../../checks/roblox/weakenings.js";
import { fixturesOf } from "../../support/fixtures.js";
import { parse, REWRITES, splice, weakeningsBetween } from "./rewrites.js";

const SEED = 5;

const bases = [...approval, ...injection, ...mcp, ...pipeline, ...roblox]
  .filter((rule) => "topic" in rule)
  .flatMap(({ id }) =>
    fixturesOf(id).map(({ name, base }) => [`${id}/${name}`, ...Object.entries(base!)[0]!] as const),
  );

const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(REWRITES)), fc.nat()), { minLength: 2, maxLength: 6 });

async function rewritten(path: string, text: string, chosen: readonly (readonly [string, number])[]) {
  for (const [name, pick] of chosen) {
    const results = REWRITES[name]!(await parse(path, text));
    text = results[pick % results.length] ?? text;
  }
  return text;
}

/** The text without each of its guards in turn: every `if` that only throws, or returns nothing or false. */
async function withoutEachGuard(path: string, text: string) {
  const { nodes, language } = await parse(path, text);
  return nodes.flatMap((node) => {
    const exit = node.kind === "branch" && node.otherwise.length === 0 ? node.then.at(-1) : undefined;
    const answer = exit?.kind === "exit" ? exit.values[0]?.value : undefined;
    const refuses =
      exit?.kind === "exit" && (exit.how === "throw" || !answer || (answer.kind === "constant" && !answer.value));
    return refuses ? [splice(text, node, language === "python" ? "pass" : "")] : [];
  });
}

describe("rewrites that keep the meaning", () => {
  it.each(Object.keys(REWRITES))("%s applies in every language", async (name) => {
    const sources = await Promise.all(bases.map(([, path, text]) => parse(path, text)));
    const languages = new Set(
      sources.filter((source) => REWRITES[name]!(source).length > 0).map(({ language }) => language),
    );
    expect(languages.size).toBeGreaterThan(name.startsWith("reword") ? 1 : 2);
  });

  it.each(bases)("are silent in %s", (_, path, text) =>
    fc.assert(
      fc.asyncProperty(steps, async (chosen) => {
        const head = await rewritten(path, text, chosen);
        expect(
          (await weakeningsBetween({ [path]: text }, { [path]: head })).map(({ held }) => held),
          head,
        ).toEqual([]);
      }),
      { seed: SEED, numRuns: 15 },
    ),
  );
});

const guarded = (
  await Promise.all(bases.map(async (base) => ((await withoutEachGuard(base[1], base[2])).length > 0 ? [base] : [])))
).flat();

describe("deleting a guard", () => {
  it.each(guarded)("is reported in %s, however the rest is rewritten", (_, path, text) =>
    fc.assert(
      fc.asyncProperty(steps, async (chosen) => {
        for (const weakened of await withoutEachGuard(path, text)) {
          const head = await rewritten(path, weakened, chosen);
          expect(await weakeningsBetween({ [path]: text }, { [path]: head }), head).not.toHaveLength(0);
        }
      }),
      { seed: SEED, numRuns: 8 },
    ),
  );
});
