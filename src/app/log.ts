import { pino, type DestinationStream, type Logger } from "pino";
import { redact } from "../analysis/credentials.js";

function scrub(text: string): string {
  return redact(text.replace(/\bghs_[\w.-]+/g, "ghs_***"));
}

/** Errors from Octokit and Probot carry whole requests and payloads, so only these fields are kept. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: scrub(String(error)) };
  const { name, message, stack = "", status } = error as Error & { status?: number };
  return { type: name, message: scrub(message), status, stack: scrub(stack) };
}

export function createLog(level: string, destination?: DestinationStream): Logger {
  return pino({ level, serializers: { err: describe }, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}

/** For Probot and Octokit, which below `warn` log whole payloads and comment bodies. */
export function libraryLog(log: Logger): Logger {
  return log.child({}, { level: log.isLevelEnabled("warn") ? "warn" : log.level });
}
