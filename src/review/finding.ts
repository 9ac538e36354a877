import { createHash } from "node:crypto";
import type { Place, Report, Step } from "../../checks/rule.js";
import { redact } from "../analysis/credentials.js";
import type { Mask } from "../analysis/credentials/mask.js";
import type { Program } from "../analysis/program.js";
import { lineOf, siteOf, SourceFile, textOf, type Site } from "../analysis/source-file.js";
import { functionsAround } from "../analysis/symbols.js";
import type { Cause } from "./anchor.js";
import { identityOf, placeOf, type Candidate } from "./candidate.js";
import type { Finding, TraceStep } from "./result.js";

const FINGERPRINT_LENGTH = 32;
const CONTEXT_LINES = 2;
const MAX_EXCERPT_LINES = 10;
const MAX_LINE_LENGTH = 240;

export function sha256(...parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

const maskedFiles = new WeakMap<SourceFile, SourceFile>();

/** It is masked here as well as at the end, since a key spans lines and a long line is cut. */
function shownLine(mask: Mask, file: SourceFile, line: number): string {
  let masked = maskedFiles.get(file);
  if (!masked) maskedFiles.set(file, (masked = new SourceFile(file.path, redact(file.text))));
  const text = mask.text(masked.lines.textOf(line)).replace(/\*{12,}/g, "********");
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text;
}

function excerptOf(mask: Mask, file: SourceFile | undefined, line: number, endLine: number): Finding["excerpt"] {
  if (!file) return [];
  const first = Math.max(1, line - CONTEXT_LINES);
  const last = Math.min(file.lines.count, endLine + CONTEXT_LINES, first + MAX_EXCERPT_LINES - 1);
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => ({
    line: first + index,
    text: shownLine(mask, file, first + index),
  }));
}

function traceOf(mask: Mask, program: Program, steps: readonly Step[]): TraceStep[] {
  const trace: TraceStep[] = [];
  for (const { at, note } of steps) {
    const { path, line } = placeOf(at);
    const previous = trace.at(-1);
    // One line is one step, and the later note says more.
    if (previous?.path === path && previous.line === line) trace.pop();
    const file = program.file(path);
    trace.push({ path, line, note, code: file && shownLine(mask, file, line).trim() });
  }
  return trace;
}

/** The function round a place, or the flagged text where there is none, or the whole entry where there is no text. */
function coveredCode(program: Program, at: Site | Place): string {
  const file = "file" in at ? at.file : program.file(at.path);
  if (!file || (!("file" in at) && !file.language))
    return `${placeOf(at).path} ${program.tree.entries.get(placeOf(at).path)?.id ?? "deleted"}`;
  if (!("file" in at) && at.line <= 1) return `${at.path} ${file.text}`;
  const site =
    "file" in at ? at : siteOf(file, { start: file.lines.startOf(at.line), end: file.lines.startOf(at.line) });
  const form = functionsAround(program, site).at(-1);
  return form
    ? textOf(siteOf(file, form))
    : file.text.slice(file.lines.startOf(lineOf(site)), file.lines.startOf(file.lines.lineAt(site.end) + 1));
}

/** `copy` counts the flaws with the same identity that come before this one. */
export function findingOf(
  program: Program,
  mask: Mask,
  candidate: Candidate & Pick<Report, "waivedAs">,
  copy: number,
  cause?: Cause,
): Finding {
  const { rule, report, path, severity, confidence, symbol } = candidate;
  const { at } = report;
  const file = program.file(path);
  const line = Math.max(1, Math.min(candidate.line, file?.lines.count ?? 1));
  const endLine = "file" in at ? Math.max(line, at.file.lines.lineAt(Math.max(at.start, at.end - 1))) : line;
  const steps = [...(report.trace ?? [])];
  const causedAt = cause && { path: cause.anchor.path, line: cause.headLine };
  const isTraced = [at, ...steps.map((step) => step.at)]
    .map(placeOf)
    .some((place) => place.path === causedAt?.path && place.line === causedAt.line);
  const fingerprint = sha256(identityOf(candidate), String(copy)).slice(0, FINGERPRINT_LENGTH);
  if (causedAt && !isTraced)
    steps.unshift({
      at: causedAt,
      note: cause.anchor.side === "base" ? "lines deleted here open the way" : "this change opens the way",
    });
  const covered = new Set([at, ...steps.map((step) => step.at)].map((place) => coveredCode(program, place)));
  return {
    rule: rule.id,
    category: report.category ?? rule.category,
    severity,
    confidence,
    fingerprint,
    digest: sha256(fingerprint, candidate.waivedAs ?? severity, ...covered),
    path,
    line,
    endLine,
    symbol,
    title: rule.title,
    message: report.message,
    invariant: rule.invariant,
    trace: traceOf(mask, program, steps),
    impact: report.impact,
    reproduction: report.reproduction,
    fix: report.fix,
    regressionTest: report.regressionTest,
    excerpt: excerptOf(mask, file, line, endLine),
    anchor: cause?.anchor,
  };
}
