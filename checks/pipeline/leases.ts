import { phraseOf } from "../../src/analysis/words.js";
import type { Settings } from "../rule.js";
import { meaning, type NameTest } from "../workflow/names.js";

const OWNER = /\b(?:owner|holder|held by|(?:locked|leased|claimed) by|worker(?: id)?$)/;

export const isOwner: NameTest = (name) => OWNER.test(phraseOf(name));

export const isExpiry: NameTest = (name) => /\b(?:expir\w+|until|deadline|ttl)\b/.test(phraseOf(name));

export function tokenTest(settings: Settings): NameTest {
  return (name) => meaning(settings, "fencingToken")(name) || /^(?:token|epoch)$/.test(name);
}

/** Whether a function takes a lease for its caller. */
export function acquires(name: string, settings: Settings): boolean {
  return (
    /\b(?:acquire|take|takeover|steal|claim|obtain|grab)\b/.test(phraseOf(name)) && meaning(settings, "lease")(name)
  );
}
