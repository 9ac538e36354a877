import type { Finding } from "../../review/result.js";

/** The findings of one rule on one line, worst first. A flawed helper has one for each entry point that reaches it. */
export type Group = readonly [Finding, ...Finding[]];

export function groupKeyOf({ rule, path, instance, line }: Finding): string {
  return JSON.stringify([rule, path, instance, line]);
}

export function groupsOf(findings: readonly Finding[]): Group[] {
  const groups = new Map<string, Group>();
  for (const finding of findings) {
    const known = groups.get(groupKeyOf(finding));
    groups.set(groupKeyOf(finding), known ? [...known, finding] : [finding]);
  }
  return [...groups.values()];
}
