import {
  alternativesOf,
  candidatesOf,
  contentsAt,
  findCredentials,
  realmOf,
  type Analysis,
  type Credential,
  type Event,
  type Site,
  type SourceFile,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { outputsOf } from "./data/outputs.js";
import { headOf } from "./data/values.js";

const MAX_PARTS = 500;
const RESHAPING = /^(?:tostring|format|JSONEncode|freeze)$/;

/** The credentials in the server's scripts. Those in other scripts reach clients anyway. */
function serverCredentials({ runs, program }: Analysis): Map<SourceFile, Credential[]> {
  const files = [...new Set(runs.map(({ file }) => file))].filter(
    ({ path }) => realmOf(program, path) !== "replicated",
  );
  return new Map(
    files.map((file) => [file, findCredentials(file.text)] as const).filter(([, found]) => found.length > 0),
  );
}

/** The literals whose text is in a value. What a request made with a key answers does not hold the key. */
function literalsIn(value: Value, at: Pick<Event, "run" | "facts">): Site[] {
  const parts = new Set(alternativesOf(value, at.facts).map((option) => option.value));
  for (const part of parts) {
    if (parts.size > MAX_PARTS) break;
    let inner: readonly Value[] = [];
    if (part.kind === "object") inner = contentsAt(part, at).map((write) => write.value);
    else if (part.kind === "tuple") inner = part.items;
    else if (part.kind === "operation")
      inner = part.operator === "concat" || part.operator === "+" ? part.operands : [];
    else if (part.kind === "result") inner = RESHAPING.test(part.call.method) ? part.call.args : [];
    else if (part.kind === "choice" || (part.kind === "member" && part.key.kind === "constant"))
      inner = candidatesOf(part);
    for (const each of inner) parts.add(each);
  }
  return [...parts].flatMap((part) =>
    part.kind === "constant" && typeof part.value === "string" ? (part.site ?? []) : [],
  );
}

const example = (answer: string): string => `local config = { motd = "Welcome", token = "ghp_{{noise 36}}" }

GetConfig.OnServerInvoke = function()
	return ${answer}
end
`;

export const secretSentToClient: Rule = {
  id: "roblox/secret-sent-to-client",
  category: "secret",
  severity: "critical",
  title: "A credential is sent to a client",
  invariant: "Nothing that the server sends to a client holds a credential.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "A client can read all that it is sent, used or not. A settings table that is returned whole takes its keys and webhook URLs with it.",
    file: "Config.server.luau",
    wrong: example("config"),
    right: example("{ motd = config.motd }"),
    limits:
      "It follows credentials that are written in the source, through remotes. It does not follow them into attributes or value objects.",
  },
  *checkRuns(analysis) {
    const credentials = serverCredentials(analysis);
    for (const output of credentials.size > 0 ? analysis.runs.flatMap(outputsOf) : []) {
      for (const literal of output.payload.flatMap((value) => literalsIn(value, output))) {
        const credential = credentials
          .get(literal.file)
          ?.find(({ start, end }) => start < literal.end && literal.start < end);
        if (!credential) continue;
        const at = headOf(output.site);
        yield {
          at,
          run: output.run,
          message: `What is sent to the client here holds a ${credential.kind}.`,
          trace: [
            { at: literal, note: `the ${credential.kind}` },
            { at, note: "is sent to a client" },
          ],
          impact: "Any player who receives it can act as the credential's owner.",
          reproduction: "Join with a client that logs its remote traffic.\nRead the credential from this message.",
          fix: "Revoke it, send only the fields that the client needs, and make the request from the server.",
          regressionTest: "Capture what the client is sent, and assert that the credential is not in it.",
        };
      }
    }
  },
};
