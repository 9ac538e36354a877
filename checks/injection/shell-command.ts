import {
  callsOn,
  canHold,
  canHoldBare,
  filterOn,
  openQuote,
  rewriteOf,
  surroundingsOf,
  type Flow,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { passesThrough, reportOf, textFlows, type Exposure } from "./exposure.js";
import { commandsIn, interpreterOf, type Command } from "./judges/commands.js";
import { asStatedPurpose, isStatedPurpose } from "./purpose.js";

/** Each attack, and the characters that it needs. */
const SUBSTITUTIONS = [
  ["$(id)", "$("],
  ["`id`", "`"],
] as const;
const ATTACKS = [["; id", ";"], ["| id", "|"], ["& id", "&"], ...SUBSTITUTIONS, ["\nid", "\n"]] as const;

function attackOn(flow: Flow, quote: string | undefined): string | undefined {
  const firstOf = (attacks: readonly (readonly [string, string])[]): string | undefined =>
    attacks.find(([, needs]) => [...needs].every((character) => canHoldBare(flow, character)))?.[0];
  const attack = firstOf(ATTACKS);
  if (!quote) {
    const quoted = callsOn(flow).some(({ name }) => /^(?:shlex|pipes)\.(?:quote|join)$/.test(name));
    return quoted ? undefined : attack;
  }
  const substitution = quote === '"' ? firstOf(SUBSTITUTIONS) : undefined;
  // A backslash escapes nothing between single quotes.
  const closes =
    quote === "'"
      ? canHold(flow, quote) && !/^'(?:\\'|"'")'$|^''$/.test(rewriteOf(flow, quote) ?? "")
      : canHoldBare(flow, quote) && !passesThrough(flow, /^(?:stringify|dumps)$/);
  return substitution ?? (closes && attack ? `${quote}${attack} #` : undefined);
}

function defenceOf(flow: Flow, quote: string | undefined, payload: string): Exposure["defence"] {
  const at = filterOn(flow)?.site;
  if (quote === '"') return { at, fails: "Double quotes do not stop a shell from substituting commands." };
  if (quote) return { at, fails: "A single quote in the value ends the quotes round it." };
  return (
    at && {
      at,
      fails: `The filter on its way lets ${payload.startsWith("\n") ? "a line break" : `\`${payload.charAt(0).replace("`", "$(")}\``} through.`,
    }
  );
}

const ADVICE = {
  impact: "The caller can run any command with this process's rights.",
  regressionTest: "Pass a value that holds `$(touch marker)` and `; touch marker`, and assert that no marker appears.",
};

function* parsedWords(command: Command, index: number, interpreter: string | undefined): Generator<Report> {
  const { call, words } = command;
  for (const flow of textFlows(words[index]?.value, call)) {
    const quote = openQuote(surroundingsOf(flow).before, `"'`);
    // Only a shell substitutes between double quotes.
    const plainString = quote && interpreter && !/sh|adb/.test(interpreter);
    const attack = plainString
      ? canHoldBare(flow, quote) && !passesThrough(flow, /^(?:stringify|dumps)$/) && `${quote}; …`
      : attackOn(flow, quote);
    if (!attack) continue;
    const report = reportOf({
      ...ADVICE,
      call,
      flow,
      severity: "critical",
      problem: interpreter
        ? `is part of the code that \`${interpreter}\` is given to run`
        : "is part of a shell command",
      arrival: `${interpreter ? `\`${interpreter}\`` : "a shell"} parses it`,
      payload: `x${attack}`,
      defence: plainString ? undefined : defenceOf(flow, quote, attack),
      fix: interpreter
        ? "Keep the code constant and pass the value as an argument of its own, or quote it for that interpreter."
        : "Start the program without a shell, with the value as one argument after `--`.",
    });
    yield isStatedPurpose(flow, call) ? asStatedPurpose(report, flow, call, "a command") : report;
  }
}

function* chosenProgram({ call, words: [program] }: Command): Generator<Report> {
  for (const flow of textFlows(program?.value, call)) {
    const { before, after } = surroundingsOf(flow);
    if (before !== "" || after.startsWith("/")) continue;
    const report = reportOf({
      ...ADVICE,
      call,
      flow,
      severity: "high",
      problem: "names the program that is started",
      arrival: "the program is started",
      payload: "/bin/sh",
      fix: "Pick the program from a fixed list.",
    });
    yield isStatedPurpose(flow, call) ? asStatedPurpose(report, flow, call, "a command") : report;
  }
}

export const shellCommand: Rule = {
  id: "injection/shell-command",
  category: "command-injection",
  severity: "critical",
  title: "Untrusted input is run as a command",
  invariant: "Untrusted text is never part of what a shell or another interpreter parses, and never names the program.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "A shell runs whatever the text says. Quotes added by hand and lists of forbidden characters leave ways round, and `sh -c` or `adb shell` brings the shell back behind an argument list.",
    file: "server.ts",
    wrong:
      'import { exec } from "node:child_process";\nserver.tool("log", { file: z.string() }, ({ file }) => exec(`git log -- "${file}"`));\n',
    right:
      'import { execFile } from "node:child_process";\nserver.tool("log", { file: z.string() }, ({ file }) => execFile("git", ["log", "--", file]));\n',
    limits: "A shell started inside a library that has no model is not seen. Quoting is judged by POSIX rules.",
  },
  *checkRuns({ runs }) {
    for (const command of commandsIn(runs)) {
      if (!command.shell) yield* chosenProgram(command);
      for (const index of command.words.keys()) {
        const interpreter = command.shell ? undefined : interpreterOf(command, index);
        if (command.shell || interpreter) yield* parsedWords(command, index, interpreter);
      }
    }
  },
};
