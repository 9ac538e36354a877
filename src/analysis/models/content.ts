import { callValue } from "../flow/call.js";
import { resultOf } from "../flow/derive.js";
import type { CallModel, Model } from "../flow/model.js";
import { stringOf } from "../flow/resolve.js";
import { input, isInput, NIL } from "../flow/values.js";
import { importedBy, importsAny, type Outline } from "../outline.js";
import { rows } from "./call-rows.js";
import { sinksAt } from "./sinks/index.js";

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

const runsText = (outline: Outline): boolean =>
  importsAny(outline, /^(?:(?:node:)?(?:child_process|vm)|subprocess|execa|shelljs)$/) ||
  /^(?:os\.system|pickle\.loads?)$/m.test(outline.words) ||
  ["eval", "exec", "Function"].some((name) => outline.calls.get(name)?.some(({ callee }) => callee.kind === "name"));
const getsText = ({ words }: Outline): boolean =>
  /^(?:fetch|axios|requests|httpx|urlopen|\w*[oO]ctokit|(?:completions|messages|responses)\.create|generate(?:Text|_?[cC]ontent))$/m.test(
    words,
  );
const unpacks = (outline: Outline): boolean =>
  importsAny(outline, /^(?:adm-zip|yauzl|unzipper|jszip|tar|tar-stream)$/) ||
  /^(?:extractall|tarfile\.open|(?:name|info)list|unpack_archive)$/m.test(outline.words);

/** Only a file that can run or unpack what it gets, alone or with a file that it imports, is worth starting from. */
function joinsTextToCode(outline: Outline): boolean {
  if (unpacks(outline)) return true;
  const near = runsText(outline) || getsText(outline) ? [outline, ...importedBy(outline)] : [];
  return near.some(runsText) && near.some(getsText);
}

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
    startsFrom: joinsTextToCode,
    calls: {
      ...rows("fetch node-fetch axios got get post request urlopen stream", reply),
      ...rows("json text read arrayBuffer iter_raw iter_bytes iter_content", body),
      on: eachEntry,
    },
  },
  ...SOURCES.map(([origin, label, name, methods]): Model => ({
    platform: "host",
    calls: rows(methods, source(origin, label, name)),
  })),
];
