import { isGenerated, isVendored } from "../analysis/file-roles.js";
import type { Tree } from "../analysis/tree.js";
import { selectUnits } from "../analysis/units.js";
import { languageOf } from "../languages/index.js";
import { conclude, UNFINISHED, unreviewedFile } from "./conclude.js";
import { openProgram, type Options } from "./options.js";
import type { Review } from "./result.js";
import { RuleSet } from "./rule-set.js";
import { Side } from "./side.js";

/** Every flaw in a tree, vendored and generated code aside. */
export async function scan(tree: Tree, options: Options): Promise<Review> {
  const program = openProgram(tree, options);
  const ruleSet = new RuleSet(options.settings);
  const isOwn = (path: string): boolean => !isVendored(path) && !isGenerated(path);
  const paths = program.paths.filter((path) => isOwn(path) && !ruleSet.isIgnored(path));
  await program.prepare(program.paths);
  const side = new Side(
    program,
    ruleSet,
    selectUnits(program, ruleSet.models, { everything: true }),
    paths,
    options.progress,
  );
  const candidates = side.flaws().filter(({ path }) => isOwn(path));
  const unread = paths.filter((path) => languageOf(path) && !program.file(path));
  const unreviewed = [...unread, ...program.unparsed(), ...side.unfinished]
    .filter(isOwn)
    .map((path) => unreviewedFile(program, path, program.problemWith(path) ?? { reason: UNFINISHED }));
  return conclude({
    program,
    ruleSet,
    paths: [...tree.entries.keys()].filter(isOwn),
    candidates,
    unreviewed,
    surfaces: [...side.surfaces],
  });
}
