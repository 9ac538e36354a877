import { conditionsOf, memoized, requestOf, type Analysis, type Event } from "../../../src/analysis/index.js";

const MARK = /\b(?:GetAttribute|HasTag)\(/;

/** The runs that pick the modules to load by an attribute or a tag. Those are set in Studio, and seldom committed. */
const markedLoadsIn = memoized(({ runs }: Analysis) =>
  runs.filter(({ events }) =>
    events.some(
      (event) =>
        event.kind === "call" &&
        event.name === "require" &&
        event.loop !== undefined &&
        conditionsOf(event.facts).some(({ site }) => site && MARK.test(site.file.text.slice(site.start, site.end))),
    ),
  ),
);

/** Whether the handler may be in a module that is never loaded: nothing shows its mark, and no script asks for it. */
export function mayBeUnloaded(analysis: Analysis, event: Event): boolean {
  const name = requestOf(event).slice(1).at(-1);
  if (!name || markedLoadsIn(analysis).length === 0) return false;
  const { program } = analysis;
  const request = new RegExp(`["'\`]${name}["'\`]`);
  return !program.paths.some((path) => /\.(?:luau?|tsx?)$/.test(path) && request.test(program.file(path)?.text ?? ""));
}
