import { callValue } from "../../../src/analysis/flow/call.js";
import { resultOf } from "../../../src/analysis/flow/derive.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { stringOf } from "../../../src/analysis/flow/resolve.js";
import { input, isInput, NIL } from "../../../src/analysis/flow/values.js";
import { rows } from "../../../src/analysis/library/rows.js";
import { sinksAt } from "../sinks.js";

/** Calls whose result someone else wrote: a server's reply, an archive's entries, a model's output. */

type Row = readonly [origin: string, label: string, name: RegExp, methods: string];

const SOURCES: readonly Row[] = [
  ["fetched", "reply", /octokit\w*(?:\(\))?\.graphql$/i, "graphql"],
  ["fetched", "reply", /\.(?:pulls|issues)\.\w+$/, "get list listFiles listComments listCommits listReviews"],
  ["model", "output", /\.(?:completions|messages|responses)\.create$/, "create"],
  ["model", "output", /^(?:ai|litellm|ollama)\./, "generateText generateObject completion acompletion chat generate"],
  ["model", "output", /(?:)/, "generateContent generate_content"],
  ["archive", "entry", /^(?:tarfile|zipfile|adm-zip)\b/, "getmembers getnames namelist infolist getEntries"],
  ["archive", "entry", /^(?:jszip|unzipper\.Open)\b/, "loadAsync file buffer"],
];

const ENTRY_STREAMS = /\b(?:yauzl|unzipper|tar-stream|zip_?file)\b|\.pipe\(\)\.on$/i;

/** Only a file that can also run or unpack what it gets is worth starting from. */
const RUNS_TEXT = String.raw`child_process|\bsubprocess\b|\bos\.system\b|(?<![.\w])(?:eval|exec)\(|\bpickle\.loads?\b`;
const GETS_TEXT = String.raw`\bfetch\(|\baxios\b|\brequests\.|\bhttpx\b|\burlopen\b|[oO]ctokit|(?:completions|messages|responses)\.create|generate(?:Text|_?[cC]ontent)`;
const UNPACKS = String.raw`\.extractall\(|\btarfile\.open\b|\.(?:name|info)list\(|unpack_archive|["'](?:adm-zip|yauzl|unzipper|jszip|tar|tar-stream)["']`;

function source(origin: string, label: string, name = /(?:)/): CallModel {
  return (call, machine) =>
    name.test(call.name)
      ? resultOf(machine, call, { carries: [input(origin, call.site, label)], passes: "whole" })
      : undefined;
}

const reply: CallModel = (call, machine) =>
  sinksAt(call).some(({ kind }) => kind === "request") && !call.args.some(({ kind }) => kind === "function")
    ? source("fetched", "reply")(call, machine)
    : undefined;

const body: CallModel = (call, machine) =>
  call.receiver && isInput(call.receiver) && call.receiver.kind === "result" && call.receiver.passes === "whole"
    ? resultOf(machine, call, { carries: [call.receiver], passes: "whole" })
    : undefined;

const eachEntry: CallModel = (call, machine) => {
  const [event, listener] = call.args;
  if (stringOf(event) !== "entry" || !listener || !ENTRY_STREAMS.test(call.name)) return undefined;
  callValue(machine, listener, { args: [input("archive", call.site, "entry")] }, call.site);
  return call.receiver ?? NIL;
};

export const contentModels: readonly Model[] = [
  {
    platform: "host",
    triggers: new RegExp(`^(?=[^]*?(?:${RUNS_TEXT}))(?=[^]*?(?:${GETS_TEXT}))|${UNPACKS}`),
    calls: {
      ...rows("fetch node-fetch axios got get post request urlopen", reply),
      ...rows("json text read arrayBuffer", body),
      on: eachEntry,
    },
  },
  ...SOURCES.map(([origin, label, name, methods]): Model => ({
    platform: "host",
    calls: rows(methods, source(origin, label, name)),
  })),
];
