import { memoizedText } from "./memoized.js";

/** A name in any letter style as lower-case words: `approvedByClass` and `APPROVED_BY_CLASS` are "approved by class". */
export const phraseOf = memoizedText((name) =>
  name
    .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$3 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim(),
);

/** Matches a phrase that holds any of these alternatives as whole words. */
export function anyWord(...alternatives: readonly string[]): RegExp {
  return new RegExp(`\\b(?:${alternatives.join("|")})\\b`);
}

/** Whether `name`, or its last dotted part, is one of `listed`, in any letter style. */
export function isListed(name: string, listed: readonly string[] | undefined): boolean {
  if (!listed?.length) return false;
  const spellings = [phraseOf(name), phraseOf(name.slice(name.lastIndexOf(".") + 1))];
  return listed.some((entry) => spellings.includes(phraseOf(entry)));
}
