import {
  constantOf,
  descendsFrom,
  libraryCalls,
  nameOf,
  optionAt,
  sinksAt,
  sinksIn,
  termsOf,
  textOf,
  type Call,
  type Flow,
  type Sink,
  type Value,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { isPython, reportOf, textFlows, type Exposure } from "./exposure.js";

type Hazard = Pick<Exposure, "severity" | "problem" | "payload" | "impact" | "fix" | "replacement">;

const UNSAFE_LOADER = /^yaml\.(?:\w+\.)?C?(?:Unsafe)?Loader$/;
const WRITES = /^(?:write|write_bytes|write_text|writeFile(?:Sync)?)$/;
const RUNS_CODE = "The caller can run any code in this process.";

function safeLoad({ site, method, args: [stream] }: Call): Report["replacement"] {
  const simple = /^yaml\.\w+\(\s*([\w.]+)\s*(?:,[^()]*)?\)$/.exec(textOf(site));
  const name = method.endsWith("_all") ? "safe_load_all" : "safe_load";
  return stream && simple ? { at: site, text: `yaml.${name}(${simple[1]})` } : undefined;
}

function buildsObjects(call: Call): boolean {
  const loader = optionAt(call, "Loader") ?? call.args[1];
  return isPython(call) && (!loader || UNSAFE_LOADER.test(nameOf(loader)) || descendsFrom(loader, UNSAFE_LOADER));
}

/** Both libraries leave external entities alone unless they are asked. */
function expandsEntities(call: Call): boolean {
  const parser = optionAt(call, "parser") ?? call.args[1];
  const asked =
    parser?.kind === "result"
      ? optionAt(parser.call, "resolve_entities")
      : (optionAt(call, "noent") ?? optionAt(call, "resolve_entities"));
  return constantOf(asked) === true;
}

function hazardOf({ kind, call }: Sink): Hazard | undefined {
  if (kind === "object-stream") {
    return {
      severity: "critical",
      problem: `is loaded by \`${call.name}\`, which runs what the data says`,
      payload: "<an object that calls a function when it is loaded>",
      impact: RUNS_CODE,
      fix: "Exchange the data as JSON.",
    };
  }
  if (kind === "yaml" && buildsObjects(call)) {
    return {
      severity: "critical",
      problem: "is loaded as YAML by a loader that builds any Python object",
      payload: "!!python/object/apply:os.getcwd []",
      impact: RUNS_CODE,
      fix: "Use `yaml.safe_load`.",
      replacement: safeLoad(call),
    };
  }
  if (kind !== "xml" || !expandsEntities(call)) return undefined;
  return {
    severity: "high",
    problem: "is parsed as XML with external entities switched on",
    payload: '<!DOCTYPE a [<!ENTITY e SYSTEM "file:///etc/passwd">]><a>&e;</a>',
    impact: "The caller can read local files through an entity.",
    fix: "Switch entity expansion off.",
  };
}

/** What a run reads from a file may be what it has just written to one. */
function flowsThroughFiles(value: Value, call: Call): Flow[] {
  const isRead = termsOf(value).some(
    (part) => part.kind === "result" && sinksAt(part.call).some(({ kind }) => kind === "read"),
  );
  const writes = (isRead ? libraryCalls(call.run) : []).filter(
    ({ index, method }) => index < call.index && WRITES.test(method),
  );
  return writes.flatMap((write) => textFlows(write.args.at(-1), write));
}

const example = (call: string): string =>
  `import yaml\nfrom mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("config")\n\n@mcp.tool()\ndef check(text: str):\n    return ${call}\n`;

export const unsafeDeserialization: Rule = {
  id: "injection/unsafe-deserialization",
  category: "unsafe-parsing",
  severity: "critical",
  title: "Untrusted data goes to a parser that acts on it",
  invariant: "Untrusted data is parsed only by parsers that build plain data.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "Pickle and YAML's full loaders call whatever the data names, and XML entities read local files.",
    file: "server.py",
    wrong: example("yaml.load(text, Loader=yaml.Loader)"),
    right: example("yaml.safe_load(text)"),
    limits:
      "Data read from a file is followed only where the same run wrote one, and XML defaults are taken to be those of current libraries.",
  },
  *checkRuns({ runs }) {
    for (const sink of sinksIn(runs, "object-stream", "yaml", "xml")) {
      const { call, value } = sink;
      const [flow] = [...textFlows(value, call), ...flowsThroughFiles(value, call)];
      const hazard = flow && hazardOf(sink);
      if (!flow || !hazard) continue;
      yield reportOf({
        ...hazard,
        call,
        flow,
        arrival: "the parser acts on it",
        regressionTest: "Pass a document that names a function or an external entity, and assert that it is refused.",
      });
    }
  },
};
