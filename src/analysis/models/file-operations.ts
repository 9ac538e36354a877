import { libraryCallsTo } from "../flow/events.js";
import { stringOf } from "../flow/resolve.js";
import type { Call, Run } from "../flow/run.js";
import type { Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { argumentOf } from "./literals.js";
import { catalogue } from "./sinks/catalogue.js";
import { FS } from "./sinks/files.js";
import { ANY, RECEIVER, type Condition, type Row } from "./sinks/row.js";

/** What a run does to whole files, for the rules about the order of writes. */

export interface FileOperation {
  readonly call: Call;
  /** The file that is read, emptied, or replaced by a rename. */
  readonly path: Value;
  /** What is written to it, or the file that takes its place. */
  readonly from?: Value;
}

type Verb = "read" | "write" | "rename";

const truncating = (owner: RegExp, position: number): Condition => ({
  owner,
  when: (call) => /^[wx]/.test(stringOf(argumentOf(call, position, "mode")) ?? ""),
});
/** A string's `replace` takes two arguments. */
const PYTHON_PATH: Condition = {
  owner: ANY,
  when: ({ site, args }) => site.file.language === "python" && args.length === 1,
};
const WRITES = "writeFile writeFileSync outputFile outputFileSync writeJson writeJsonSync outputJson outputJsonSync";

const ROWS: readonly Row<Verb | "from">[] = [
  ["read", FS, "readFile readFileSync", 0],
  ["read", ANY, "read_text read_bytes", RECEIVER],
  ["write", FS, `${WRITES} createWriteStream`, 0],
  ["from", FS, WRITES, 1],
  ["write", ANY, "write_text write_bytes", RECEIVER],
  ["from", ANY, "write_text write_bytes", 0],
  ["write", truncating(new RegExp(`^$|${FS.source}`), 1), "open openSync", 0],
  ["write", truncating(/^(?!fs|graceful-fs)./, 0), "open", RECEIVER],
  ["rename", new RegExp(`^(?:os|shutil)$|${FS.source}`), "replace rename renameSync move", 1],
  ["from", new RegExp(`^(?:os|shutil)$|${FS.source}`), "replace rename renameSync move", 0],
  ["rename", PYTHON_PATH, "replace rename", 0],
  ["from", PYTHON_PATH, "replace rename", RECEIVER],
];

const METHODS = new RegExp(`^(?:${ROWS.map(([, , methods]) => methods.replaceAll(" ", "|")).join("|")})$`);
const partsAt = catalogue(ROWS);

const operationsIn = (verb: Verb): ((run: Run) => readonly FileOperation[]) =>
  memoized((run: Run) =>
    libraryCallsTo(run, METHODS).flatMap((call) => {
      const parts = partsAt(call);
      const [path, from] = [verb, "from"].map((wanted) => parts.find(({ kind }) => kind === wanted)?.value);
      return path ? [{ call, path, from }] : [];
    }),
  );

export const fileReadsIn = operationsIn("read");
export const fileWritesIn = operationsIn("write");
export const renamesIn = operationsIn("rename");
