import {
  callsOn,
  canHold,
  canStartWith,
  eventsBefore,
  factsAbout,
  surroundingsOf,
  type Call,
  type Flow,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { reportOf, textFlows } from "./exposure.js";
import { commandsIn, interpreterOf, programOf, wordsBefore, type Command } from "./judges/commands.js";
import { asStatedPurpose, isStatedPurpose } from "./purpose.js";

/** Programs with an option that runs code, writes a file or sends credentials elsewhere. */
const DANGEROUS_OPTIONS: readonly (readonly [command: RegExp, option: string])[] = [
  [/^git .*\b(?:diff|log|show|blame|archive|shortlog|rev-list|reflog)\b/, "--output=/path/to/file"],
  [/^git .*\b(?:clone|fetch|pull|ls-remote)\b/, "--upload-pack=command"],
  [/^git .*\b(?:push|rebase)\b/, "--exec=command"],
  [/^git .*\bgrep\b/, "--open-files-in-pager=command"],
  [/^(?:kubectl|oc) /, "--server=https://attacker.example"],
  [/^helm /, "--kube-apiserver=https://attacker.example"],
  [/^(?:ssh|scp|sftp) /, "-oProxyCommand=command"],
  [/^curl /, "-K/path/to/config"],
  [/^wget /, "--use-askpass=command"],
  [/^rg /, "--pre=command"],
  [/^find /, "-delete"],
  [/^tar /, "--to-command=command"],
  [/^rsync /, "--rsh=command"],
  [/^(?:yt-dlp|youtube-dl) /, "--exec=command"],
];

/** Any other option is taken to consume the word after it. */
const TAKES_NO_VALUE =
  /=|^--(?:no-.*|oneline|cached|staged|stat|name-only|name-status|force|hard|soft|all|quiet|verbose|json|silent|recursive|patch|graph|porcelain|bare|hidden|line-number|ignore-case|skip-download)$/;

/** The value is put into a command line, which is then split on the spaces that it can hold. */
function isSplitIntoWords(flow: Flow): boolean {
  const split = flow.steps.findLastIndex((step) => step.kind === "result" && step.call.method === "split");
  const line = { ...flow, steps: flow.steps.slice(0, Math.max(0, split)) };
  return surroundingsOf(line).before.includes(" ") && canHold(line, " ");
}

/** An absolute path or a URL starts with no dash. */
function isLocation(flow: Flow, call: Call): boolean {
  const parses = (event: ReturnType<typeof eventsBefore>[number]): boolean =>
    event.kind === "call" &&
    event.method === "URL" &&
    event.args.length === 1 &&
    flow.steps.some((step) => step === event.args[0]);
  return (
    callsOn(flow).some(({ name }) => /(?:resolve|abspath|realpath(?:Sync)?|URL)$/.test(name)) ||
    factsAbout(flow).some(({ name }) => name === "contained") ||
    eventsBefore(flow.facts).some(parses) ||
    eventsBefore(call.facts).some(parses)
  );
}

function* optionsAt(command: Command, index: number): Generator<Report> {
  const { call, words } = command;
  const word = words[index];
  const flows = textFlows(word?.value, call);
  // What follows an interpreter's code is that code's own arguments.
  if (flows.length === 0 || words.slice(0, index + 1).some((_, at) => interpreterOf(command, at))) return;
  const before = wordsBefore(command, index).map(({ text }) => text);
  if (before.includes("--") || before.includes("--end-of-options")) return;
  const previous = before.at(-1) ?? "";
  const isOptionValue = previous.startsWith("-") && !TAKES_NO_VALUE.test(previous);
  for (const flow of flows) {
    const split = isSplitIntoWords(flow);
    const lead = surroundingsOf(flow).before;
    if (!split && (isOptionValue || lead !== "" || !canStartWith(flow, "-") || isLocation(flow, call))) continue;
    const line = split && programOf(command) === "" ? lead : [programOf(command), ...before.slice(1), lead].join(" ");
    const option = DANGEROUS_OPTIONS.find(([dangerous]) => dangerous.test(line))?.[1];
    const program = /^[\w.-]+(?= )/.exec(line)?.[0];
    const report = reportOf({
      call,
      flow,
      severity: option ? "high" : "medium",
      problem: `can become an option of ${program ? `\`${program}\`` : "the program"}: ${
        split ? "the command is split on spaces after it is put in" : "nothing refuses a leading dash"
      }`,
      arrival: "the program reads it as an argument",
      payload: `${split ? "x " : ""}${option ?? "--help"}`,
      impact: option
        ? "The caller can pass an option that runs a command, writes a file or redirects credentials."
        : "The caller can change what the program does.",
      fix: "Pass the value as one argument after `--`, or refuse it when it starts with a dash.",
      regressionTest: "Pass a value that starts with `--`, and assert that it is refused before the program starts.",
    });
    if (!isStatedPurpose(flow, call)) yield report;
    else if (program) yield asStatedPurpose(report, flow, call, `options of \`${program}\``);
  }
}

export const optionInjection: Rule = {
  id: "injection/option-injection",
  category: "command-injection",
  severity: "high",
  title: "Untrusted input can become a program's option",
  invariant: "An untrusted argument follows its own option or `--`, or cannot start with a dash.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "Without a shell, a value that starts with a dash is still read as an option, and many programs have one that runs a command or writes a file.",
    file: "server.ts",
    wrong:
      'import { execFile } from "node:child_process";\nserver.tool("diff", { ref: z.string() }, ({ ref }) => execFile("git", ["diff", ref]));\n',
    right:
      'import { execFile } from "node:child_process";\nserver.tool("diff", { ref: z.string() }, ({ ref }) => execFile("git", ["diff", "--end-of-options", ref]));\n',
    limits:
      "An option that is not known to stand alone is taken to consume the next word. The finding is high only for programs known to have a dangerous option.",
  },
  *checkRuns({ runs }) {
    for (const command of commandsIn(runs).filter(({ shell }) => !shell)) {
      // A lone word may be a whole command that was split.
      const split = textFlows(command.words[0]?.value, command.call).some(isSplitIntoWords);
      for (const index of command.words.keys()) if (index > 0 || split) yield* optionsAt(command, index);
    }
  },
};
