export type Command =
  | { readonly name: "review" | "help" }
  | { readonly name: "explain"; readonly rule: string }
  | { readonly name: "waive"; readonly id: string; readonly reason: string }
  | { readonly name: "unknown"; readonly word: string };

const COMMAND = /^\/gatehouse(?:\s+(\S+))?(?:\s+(\S+))?(?:\s+(.*))?$/is;
/** Backticks that close on their own line are a span. */
const FENCE = /^ {0,3}(`{3,}(?![^`]*`)|~{3,})(.*)$/s;
/** HTML that quotes or hides what follows it. */
const ENCLOSING_HTML = /<(?:[!?]|(?:blockquote|pre|code|details|textarea|script|style|q|del|s)\b)/i;

function commandOf(line: string): Command | undefined {
  const match = COMMAND.exec(line.trimEnd());
  if (!match) return undefined;
  const [, word = "help", argument = "", rest = ""] = match;
  const name = word.toLowerCase();
  const subject = argument.replaceAll("`", "").toLowerCase();
  if (name === "review" || name === "help") return { name };
  if (name === "explain") return { name, rule: subject };
  return name === "waive" ? { name, id: subject, reason: rest } : { name: "unknown", word };
}

export function holdsWaiver(body: string): boolean {
  return commandsIn(body).some(({ name }) => name === "waive");
}

/** The commands that a comment gives in its writer's own voice: at the start of a paragraph, and not quoted. */
export function commandsIn(body: string): Command[] {
  const commands: Command[] = [];
  let openFence: string | undefined;
  let mayStart = true;
  for (const line of body.split(/\r\n?|\n/)) {
    const [, fence, afterFence] = FENCE.exec(line) ?? [];
    if (openFence) {
      if (fence?.startsWith(openFence) && !afterFence?.trim()) openFence = undefined;
      continue;
    }
    const command: Command | undefined = mayStart ? commandOf(line) : undefined;
    if (command) commands.push(command);
    // HTML inside a quotation ends with it.
    if (!line.startsWith(">") && ENCLOSING_HTML.test(line)) break;
    openFence = fence;
    mayStart = command !== undefined || line.trim() === "";
  }
  return commands;
}
