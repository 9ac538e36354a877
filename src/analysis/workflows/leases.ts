import type { Settings } from "../../settings/settings.js";
import { BARE_TOKEN, LEASE_OWNER, TAKES_LEASE } from "../names.js";
import { phraseOf } from "../words.js";
import { meaning, type NameTest } from "./concepts.js";

export const isOwner: NameTest = (name) => LEASE_OWNER.test(phraseOf(name));

export function tokenTest(settings: Settings): NameTest {
  return (name) => meaning(settings, "fencingToken")(name) || BARE_TOKEN.test(name);
}

/** Whether a function takes a lease for its caller. */
export function acquires(name: string, settings: Settings): boolean {
  return TAKES_LEASE.test(phraseOf(name)) && meaning(settings, "lease")(name);
}
