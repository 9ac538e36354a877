import type { Finding, Review } from "../review/result.js";

/** Wording and escaping that the formats for terminals and logs share. */

/** Shows control and direction characters as escapes, and defuses the one workflow command that works mid-line. */
export function inert(text: string): string {
  return text
    .replace(/(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`)
    .replaceAll("##[", "## [");
}

export function oneLine(text: string): string {
  return inert(text).replaceAll("\n", "\\n");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function placeName({ path, line, instance }: Pick<Finding, "path" | "instance"> & { line?: number }): string {
  return oneLine(`${path || "The review"}${instance ? ` (${instance})` : ""}${line === undefined ? "" : `:${line}`}`);
}

/** `2 critical, 1 low; 1 file not reviewed` */
export function tally({ findings, unreviewed }: Review): string {
  const severities = [...new Set(findings.map(({ severity }) => severity))];
  const counts = severities.map(
    (severity) => `${findings.filter((finding) => finding.severity === severity).length} ${severity}`,
  );
  return [
    counts.join(", ") || "no findings",
    ...(unreviewed.length > 0 ? [`${unreviewed.length} not reviewed`] : []),
  ].join("; ");
}
