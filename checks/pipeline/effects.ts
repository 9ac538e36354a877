import { libraryCalls } from "../../src/analysis/flow/events.js";
import { contentsAt } from "../../src/analysis/flow/flows.js";
import { candidatesOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";
import { baseNameOf } from "../../src/analysis/linking/paths.js";
import { HOLE, piecesOf, templateOf } from "../workflow/names.js";
import { accessesIn } from "../workflow/records.js";
import { destinationOf } from "./requests.js";

/** Something that code does to the world outside it. Settings name it as `kind:target`. */
export interface Effect {
  readonly kind: "process" | "git" | "network" | "outbox";
  /** A program, a Git command, a host, a table or a topic. */
  readonly target: string;
  readonly call: Call;
}

/** The target that is only known when the code runs. */
export const UNKNOWN = "unknown";

const STARTS_PROCESS =
  /^(?:child_process\.(?:exec|spawn|fork)\w*|(?:execa|cross-spawn)(?:\.\w+)?|Bun\.spawn\w*|subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|os\.(?:system|popen|exec\w+|spawn\w+)|asyncio\.create_subprocess_\w+)$/;
const GIT_WRITE = /^(?:push|commit|merge|rebase|reset|tag|cherry-pick|revert|update-ref|checkout|clean|apply|am)$/;
const GIT_LIBRARY = /^(?:simple-git|isomorphic-git|git\.Repo|pygit2)\b/;
const BROKER = /^(?:kafkajs|kafka|confluent_kafka|amqplib|pika|nats|nodemailer)\b/;
const HOST = /^(?:[a-z]+:\/\/(?:[^/@]*@)?)?([a-z\d-]+(?:\.[a-z\d-]+)*)(?:[:/?#]|$)/i;

function commandOf(call: Call): string[] {
  const words = call.args
    .slice(0, 2)
    .flatMap((arg): Value[] => (arg.kind === "object" ? contentsAt(arg, call).map(({ value }) => value) : [arg]));
  return words.map(templateOf).join(" ").trim().split(/\s+/);
}

function hostOf(destination: Value): string {
  // Of `process.env.API ?? "https://…"`, the default is the one that the change brings.
  const text = piecesOf(destination).map((piece) =>
    typeof piece === "string"
      ? piece
      : (candidatesOf(piece)
          .map(stringOf)
          .findLast((known) => known) ?? HOLE),
  );
  const url = text.join("");
  return (HOST.exec(url.replace(/(?<=\.[a-z]{2,})\uE000.*/s, ""))?.[1] ?? UNKNOWN).toLowerCase();
}

function effectOf(call: Call): Effect | undefined {
  const { name, method } = call;
  if (STARTS_PROCESS.test(name)) {
    const [command = "", ...words] = commandOf(call);
    const program = baseNameOf(command);
    const writes = program === "git" ? words.find((word) => GIT_WRITE.test(word)) : undefined;
    if (writes) return { kind: "git", target: writes, call };
    return { kind: "process", target: /^[\w.+-]+$/.test(program) ? program : UNKNOWN, call };
  }
  if (GIT_LIBRARY.test(name) && GIT_WRITE.test(method)) return { kind: "git", target: method, call };
  if (BROKER.test(name) && /^(?:send\w*|produce|(?:basic_)?publish)$/.test(method))
    return { kind: "outbox", target: /^[\w.-]+$/.exec(stringOf(call.args[0]) ?? "")?.[0] ?? UNKNOWN, call };
  const destination = destinationOf(call);
  // A path alone is a page asking its own server.
  if (!destination || templateOf(destination).startsWith("/")) return undefined;
  return { kind: "network", target: hostOf(destination), call };
}

export function effectsIn(run: Run): Effect[] {
  const messages = accessesIn(run).flatMap(({ verb, table, event }): Effect[] =>
    verb === "create" && /outbox/i.test(table) && event.kind === "call"
      ? [{ kind: "outbox", target: table, call: event }]
      : [],
  );
  return [...libraryCalls(run).flatMap((call) => effectOf(call) ?? []), ...messages];
}
