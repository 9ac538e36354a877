import { analyse } from "../../../src/analysis/analyse.js";
import { listFacts } from "../../../src/analysis/flow/facts.js";
import { flowsInto } from "../../../src/analysis/flow/flows.js";
import { nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../../src/analysis/flow/run.js";
import { sourceModels } from "../../../src/analysis/models/index.js";
import { textOf } from "../../../src/analysis/source-file.js";
import { selectUnits } from "../../../src/analysis/units.js";
import { openProgram } from "../../../src/review/options.js";
import { DEFAULT_SETTINGS as settings } from "../../../src/settings/settings.js";
import { MemoryTree } from "../../support/memory-tree.js";
import type { Files } from "../../support/run.js";

export async function entryRuns(files: Files, changed?: string[]): Promise<Run[]> {
  const program = openProgram(new MemoryTree(files), { settings });
  await program.prepare(program.paths);
  const models = sourceModels(settings);
  const units = selectUnits(program, models, changed ? { changed: new Set(changed) } : { everything: true });
  return units.flatMap((unit) => analyse(program, unit, models).runs).filter(({ entry }) => entry);
}

export const routesIn = async (files: Files, changed?: string[]): Promise<string[]> =>
  (await entryRuns(files, changed)).map(({ entry }) => entry!.route!).sort();

function describeSink(call: Call): string {
  const flows = flowsInto(call.args[0], call);
  const proof = ["allow-listed", "number"].find((fact) => flows.every(({ proofs }) => proofs.has(fact))) ?? "raw";
  const data = flows.length === 0 ? "none" : flows.some(({ proven }) => proven) ? proof : "unproven";
  const guards = listFacts(call.facts).flatMap(({ name, subject, site }) => {
    if (name === "behind") return [`@${nameOf(subject!).split(".").at(-1)}`];
    const tested = name === "true" && subject?.kind === "result" && subject.call.method === "allowed";
    return tested && site ? [textOf(subject.call.site).replace(/^allowed\(["']?|["']?\)$/g, "")] : [];
  });
  return [data, ...new Set(guards)].join(" ");
}

/**
 * For each call of `sink(value)`: its route, what reaches it, then each `allowed("name")` that is known to have held
 * and each library's step that it is behind.
 */
export async function sinksIn(files: Files): Promise<string[]> {
  return (await entryRuns(files))
    .flatMap(({ entry, events }) =>
      events.flatMap((event) =>
        event.kind === "call" && event.method === "sink" ? [`${entry!.route}: ${describeSink(event)}`] : [],
      ),
    )
    .sort();
}
