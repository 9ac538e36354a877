import { analyse, type Analysis, type Unit } from "../analysis/flow/analyse.js";
import type { Program } from "../analysis/program.js";
import { candidateOf, withoutRepeats, type Candidate } from "./candidate.js";
import type { RuleSet } from "./rule-set.js";

export type Progress = (step: string, done: number, total: number) => void;

/** The flaws on one side of a review, or in a scan. */
export class Side {
  /** Files in which a run ran out of steps. */
  readonly unfinished = new Set<string>();
  /** The surfaces of the entry points found. */
  readonly surfaces = new Set<string>();
  private kept: Analysis[] | undefined;

  constructor(
    private readonly program: Program,
    private readonly ruleSet: RuleSet,
    private readonly units: readonly Unit[],
    /** The files to give to rules that look at one file. */
    private readonly paths: readonly string[],
    private readonly progress?: Progress,
  ) {}

  /** Runs the units and keeps their runs, for rules that compare two sides. */
  analyses(): readonly Analysis[] {
    return (this.kept ??= [...this.runUnits()]);
  }

  flaws(): Candidate[] {
    const { program, ruleSet } = this;
    const found: Candidate[] = [];
    for (const analysis of this.kept ?? this.runUnits()) {
      for (const rule of ruleSet.rules.filter(({ platform = analysis.platform }) => platform === analysis.platform)) {
        for (const report of rule.checkRuns?.(analysis, ruleSet.settings) ?? [])
          found.push(candidateOf(program, rule, report));
      }
    }
    for (const rule of ruleSet.rules) {
      for (const report of rule.checkTree?.(program, ruleSet.settings) ?? [])
        found.push(candidateOf(program, rule, report));
    }
    program.preload(this.paths);
    this.paths.forEach((path, index) => {
      this.progress?.("Checking files", index, this.paths.length);
      const file = program.file(path);
      for (const rule of file ? ruleSet.rules : []) {
        for (const report of (file && rule.checkFile?.(file, program, ruleSet.settings)) ?? [])
          found.push(candidateOf(program, rule, report));
      }
    });
    return withoutRepeats(found);
  }

  private *runUnits(): Generator<Analysis> {
    for (const [index, unit] of this.units.entries()) {
      this.progress?.("Following flows", index, this.units.length);
      const analysis = analyse(this.program, unit, this.ruleSet.models);
      for (const run of analysis.runs.filter(({ complete }) => !complete)) {
        for (const file of [run.file, ...run.functions.values()]) this.unfinished.add(file.path);
      }
      for (const { entry } of analysis.runs) if (entry) this.surfaces.add(entry.surface);
      yield analysis;
    }
  }
}
