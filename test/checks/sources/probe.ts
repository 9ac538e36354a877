import { analyse } from "../../../src/analysis/analyse.js";
import { flowsInto } from "../../../src/analysis/flow/flows.js";
import { sourceModels } from "../../../src/analysis/models/index.js";
import { toolAt } from "../../../src/analysis/models/tools/identify.js";
import { selectUnits } from "../../../src/analysis/units.js";
import { openProgram } from "../../../src/review/options.js";
import { DEFAULT_SETTINGS } from "../../../src/settings/settings.js";
import { MemoryTree } from "../../support/memory-tree.js";
import type { Files } from "../../support/run.js";

const CLEANING = ["allow-listed", "number", "matches", "length-bound"];

/** What reaches each call of `sink(value)`: `raw` input, input with a fact proved, or `none`. */
export async function probe(files: Files, overrides = {}) {
  const settings = { ...DEFAULT_SETTINGS, ...overrides };
  const program = openProgram(new MemoryTree(files), { settings });
  await program.prepare(program.paths);
  const models = sourceModels(settings);
  const runs = selectUnits(program, models, { everything: true }).flatMap(
    (unit) => analyse(program, unit, models).runs,
  );
  return runs
    .flatMap((run) => (run.entry ? run.events : []))
    .flatMap((event) => {
      if (event.kind !== "call" || event.method !== "sink") return [];
      const flows = flowsInto(event.args[0], event);
      const proved = CLEANING.find((fact) => flows.every(({ proofs }) => proofs.has(fact))) ?? "raw";
      const unproven = flows.some(({ proven }) => !proven) ? " unproven" : "";
      const tool = toolAt(event);
      const name = tool?.name ?? event.run.entry!.label;
      return [{ name, description: tool?.description, reached: flows.length === 0 ? "none" : proved + unproven }];
    });
}

export const reached = async (files: Files, settings = {}) =>
  (await probe(files, settings)).map((sink) => sink.reached);
