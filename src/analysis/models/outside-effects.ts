import { libraryCalls } from "../flow/events.js";
import { contentsAt } from "../flow/flows.js";
import { candidatesOf, stringOf } from "../flow/resolve.js";
import type { Call, Run } from "../flow/run.js";
import type { Value } from "../flow/values.js";
import { baseNameOf } from "../linking/paths.js";
import { OUTBOX } from "../names.js";
import { catalogue } from "./sinks/catalogue.js";
import { sinksAt } from "./sinks/index.js";
import { RECEIVER, type SinkKind } from "./sinks/row.js";
import { queriesIn } from "./stores/queries.js";
import { HOLE, piecesOf, templateOf } from "./text/pieces.js";

/** Something that code does to the world outside it. Settings name it as `kind:target`. */
export interface OutsideEffect {
  readonly kind: "process" | "git" | "network" | "outbox";
  /** A program, a Git command, a host, a table or a topic. */
  readonly target: string;
  readonly call: Call;
}

/** The target that is only known when the code runs. */
export const UNKNOWN_TARGET = "unknown";

const GIT_WRITES = "push commit merge rebase reset tag cherry-pick revert update-ref checkout clean apply am";
const STARTS_PROCESS: readonly SinkKind[] = ["shell", "process", "named-process"];
const STARTS_SCRIPT = /^(?:child_process\.fork|execa\.execaNode)$/;

/** Calls that reach outside, beyond the dangerous ones. */
const reachesAt = catalogue<"network" | "git" | "outbox">([
  ["network", /^smtplib$/, "SMTP SMTP_SSL", 0, "host"],
  ["network", /^(?:socket\b.*|net|tls)$/, "connect create_connection createConnection", 0],
  ["network", /^$/, "ws", 0],
  ["git", /^(?:simple-git|isomorphic-git|git\.Repo|pygit2)\b/, GIT_WRITES, RECEIVER, "dir"],
  [
    "outbox",
    /^(?:kafkajs|kafka|confluent_kafka|amqplib|pika|nats|nodemailer)\b/,
    "send sendBatch sendMail sendToQueue send_and_wait produce publish basic_publish",
    RECEIVER,
  ],
]);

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
  return (HOST.exec(url.replace(/(?<=\.[a-z]{2,})\uE000.*/s, ""))?.[1] ?? UNKNOWN_TARGET).toLowerCase();
}

/** Where a library's call sends a request: a URL or a host. */
export function destinationOf(call: Call): Value | undefined {
  // A client that is only made has sent nothing yet.
  if (call.name.startsWith("?") || /^(?:create|extend|\w*Client\w*)$/.test(call.method)) return undefined;
  const target = [...sinksAt(call), ...reachesAt(call)].find(
    ({ kind }) => kind === "request" || kind === "network",
  )?.value;
  return target?.kind === "object" ? contentsAt(target, call)[0]?.value : target;
}

function effectOf(call: Call): OutsideEffect | undefined {
  if (STARTS_SCRIPT.test(call.name) || sinksAt(call).some(({ kind }) => STARTS_PROCESS.includes(kind))) {
    const [command = "", ...words] = commandOf(call);
    const program = baseNameOf(command);
    const writes = program === "git" ? words.find((word) => GIT_WRITES.split(" ").includes(word)) : undefined;
    if (writes) return { kind: "git", target: writes, call };
    return { kind: "process", target: /^[\w.+-]+$/.test(program) ? program : UNKNOWN_TARGET, call };
  }
  const kind = reachesAt(call)[0]?.kind;
  if (kind === "git") return { kind, target: call.method, call };
  if (kind === "outbox")
    return { kind, target: /^[\w.-]+$/.exec(stringOf(call.args[0]) ?? "")?.[0] ?? UNKNOWN_TARGET, call };
  const destination = destinationOf(call);
  // A path alone is a page asking its own server.
  if (!destination || templateOf(destination).startsWith("/")) return undefined;
  return { kind: "network", target: hostOf(destination), call };
}

export function outsideEffectsIn(run: Run): OutsideEffect[] {
  const messages = queriesIn(run).flatMap(({ verb, table, call }): OutsideEffect[] =>
    verb === "create" && OUTBOX.test(table) && call ? [{ kind: "outbox", target: table, call }] : [],
  );
  return [...libraryCalls(run).flatMap((call) => effectOf(call) ?? []), ...messages];
}
