import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { onGrowth } from "./growth.js";
import { onHistory, onLarge, onPushes } from "./history.js";
import { onPeers } from "./peers.js";
import { printHead } from "./table.js";
import { Clone } from "./workspace.js";

/** Prints the rows of docs/performance.md, which explains the options. A row whose inputs are not given is left out. */

const text = { type: "string" } as const;
const { values: options } = parseArgs({
  options: {
    released: text,
    history: { ...text, multiple: true },
    commits: { ...text, default: "40" },
    pushes: { ...text, multiple: true },
    large: text,
    typescript: text,
    python: text,
    eslint: text,
    bandit: text,
    semgrep: text,
    rules: text,
    "no-growth": { type: "boolean" },
    rounds: { ...text, default: "3" },
  },
});
const { released, history, pushes, large, typescript, python } = options;
const rounds = Number(options.rounds);
const clonesOf = (sources: readonly string[]): Clone[] => sources.map((source) => new Clone(source));

if ((history ?? large) !== undefined && released === undefined)
  throw new Error("--history and --large need --released, a built copy to compare with.");

printHead();
if (history && released) onHistory(clonesOf(history), Number(options.commits), released);
if (pushes) onPushes(clonesOf(pushes));
if (large && released) onLarge(new Clone(large), released, rounds);
if (typescript) onPeers(new Clone(typescript), "typescript", options, rounds);
if (python) onPeers(new Clone(python), "python", options, rounds);
if (!options["no-growth"]) onGrowth(rounds);

const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
const load = `load ${loadavg()[1]?.toFixed(1) ?? "?"}`;
console.log(`\nNode ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model ?? "?"}, ${memory}, ${load}`);
