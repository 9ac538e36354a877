import { BARE_TOKEN, LEASE_OWNER, TAKES_LEASE } from "../../src/analysis/names.js";
import { phraseOf } from "../../src/analysis/words.js";
import type { Settings } from "../rule.js";
import { meaning, type NameTest } from "../workflow/names.js";

export const isOwner: NameTest = (name) => LEASE_OWNER.test(phraseOf(name));

export function tokenTest(settings: Settings): NameTest {
  return (name) => meaning(settings, "fencingToken")(name) || BARE_TOKEN.test(name);
}

/** Whether a function takes a lease for its caller. */
export function acquires(name: string, settings: Settings): boolean {
  return TAKES_LEASE.test(phraseOf(name)) && meaning(settings, "lease")(name);
}
