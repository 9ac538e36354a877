import type { Report } from "../../checks/rule.js";
import { operandsOf } from "../analysis/flow/derive.js";
import { fieldOf, stringOf } from "../analysis/flow/resolve.js";
import type { Call } from "../analysis/flow/run.js";
import { termsOf } from "../analysis/flow/terms.js";
import { isProductCode } from "../analysis/linking/importers.js";
import { platformOf } from "../analysis/linking/realm.js";
import { mountsOf } from "../analysis/linking/rojo.js";
import type { Program } from "../analysis/program.js";
import { sameSite } from "../analysis/source-file.js";
import { phraseOf } from "../analysis/words.js";

/** What tells two flaws apart besides their fingerprint, so that an old one excuses no more than it was. */
export interface Stakes {
  /** The registration through which a caller gets to it. Empty for a flaw that is the same whoever sets it off. */
  readonly way: string;
  /** The surface that the way is on: a route is a new way to what only a tool reached. */
  readonly surface: string;
  /** 0 reads, 1 writes, 2 deletes, 3 deletes a whole folder or table. */
  readonly harm: number;
  /** Whether its code is the product's own, and not a test or a sample. */
  readonly isOwn: boolean;
  /** Whether a Rojo project puts it in a game. */
  readonly isMounted: boolean;
}

/** The verbs of calls, of SQL and of HTTP, by their harm. */
const VERBS = [
  /^/,
  /\b(?:write|append|insert|update|replace|alter|put|post|patch|rename|move|copy|chmod|chown|save|set)\b/,
  /\b(?:rm|rmdir|unlink|remove|delete|del|destroy|truncate)\b/,
  /\b(?:rmtree|rimraf|removedirs|drop|empty dir|recursive)\b/,
];

/** A call's own name, the verb of each statement or request that it is given, and its `recursive` option. */
function verbsOf(call: Call): string {
  const operands = operandsOf(call).filter((operand) => operand !== call.receiver);
  const texts = operands
    .flatMap((operand) => [fieldOf(operand, "method") ?? [], termsOf(operand)].flat())
    .flatMap((term) => /^\s*([A-Za-z]+)(?:\s|$)/.exec(stringOf(term) ?? "")?.[1]?.toLowerCase() ?? []);
  const method = phraseOf(call.method);
  const isRecursive = VERBS[2]?.test(method) && operands.some((operand) => fieldOf(operand, "recursive"));
  return [method, ...texts, isRecursive ? "recursive" : ""].join(" ");
}

function harmOf({ at, run, impact }: Report, category: string): number {
  // Whoever can run one command can run any.
  if (!("file" in at) || category === "command-injection") return 0;
  const call = run?.events.find((event): event is Call => event.kind === "call" && sameSite(event.site, at));
  const verbs = call ? verbsOf(call) : "";
  return Math.max(
    VERBS.findLastIndex((verb) => verb.test(verbs)),
    Number(/\bwritten\b/.test(impact)),
  );
}

/** A rule that names the entry point reports each by itself. So does a faulty check that a caller's text gets past. */
function wayOf({ run, identity = [] }: Report, category: string): string {
  const { entry, handler } = run ?? {};
  if (!entry || !handler || !(identity.includes(entry.label) || category === "path-escape")) return "";
  return [entry.route, ...[entry.site, handler.site].map(({ file, start }) => `${file.path}:${start}`)].join(" ");
}

export function stakesOf(program: Program, report: Report, category: string, path: string): Stakes {
  const home = report.run?.entry?.site.file.path ?? path;
  const way = wayOf(report, category);
  return {
    way,
    surface: way && (report.run?.entry?.surface ?? ""),
    harm: harmOf(report, category),
    isOwn: isProductCode(program, home),
    isMounted: platformOf(program, home) === "roblox" && mountsOf(program, home).length > 0,
  };
}
