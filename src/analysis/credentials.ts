import type { Span } from "../languages/form.js";

export interface Credential extends Span {
  /** As it reads after "a": "GitHub token". */
  readonly kind: string;
}

const FORMATS: readonly (readonly [string, RegExp])[] = [
  ["GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})/g],
  ["Discord webhook", /https:\/\/[\w.-]+\/api\/webhooks\/\d{17,20}\/[\w-]{60,}/g],
  ["Roblox cookie", /_\|WARNING:-DO-NOT-SHARE-THIS\.[^|\s]*\|_[\w.-]{100,}/g],
  ["Slack token", /\bxox[abprs]-\d[\w-]{20,}/g],
  ["private key", /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\\n]+[A-Za-z0-9+/=\s\\]{100,}/g],
];

export function findCredentials(text: string): Credential[] {
  return FORMATS.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map((match) => ({ kind, start: match.index, end: match.index + match[0].length })),
  );
}

/** The text with every credential blanked out. Offsets and line breaks are kept. */
export function redact(text: string): string {
  return findCredentials(text).reduce(
    (masked, { start, end }) =>
      masked.slice(0, start) + masked.slice(start, end).replace(/[^\n]/g, "*") + masked.slice(end),
    text,
  );
}
