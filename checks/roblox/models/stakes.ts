import { namesOf, vocabulary, type Location } from "./locations.js";

/**
 * What a piece of state is worth:
 * - `wealth`: currency and progression; `items`: an inventory; `health`; `movement`: position and speed;
 * - `saved`: anything else that outlives the session; `session`: anything else that does not;
 * - `incidental`: looks, preferences and bookkeeping.
 */
export type Stake = "wealth" | "items" | "health" | "movement" | "saved" | "session" | "incidental";

const HEALTH = new Set(["Health", "MaxHealth"]);
const MOVEMENT = new Set(["CFrame", "Position", "WalkSpeed", "JumpPower", "JumpHeight", "AssemblyLinearVelocity"]);
const ENGINE_PROPERTY =
  /^(?:Name|Parent|Text\w*|Size|C[01]|Orientation|Rotation|Velocity|\w*Transparency|\w*Color3?|Material|Enabled|Visible|Anchored|Can[A-Z]\w+|Volume|PlaybackSpeed|Brightness|\w+Id|Part[01]|Adornee)$/;

// One `roundToken` tells stale tasks from live ones.
const isWealth =
  vocabulary(`coin cash money gold gem diamond currency currencies balance credit ^token tokens buck point score
  xp exp experience level rebirth prestige win kill multiplier income strength wallet bank ticket crystal shard`);
const isItems = vocabulary(`inventory inventories item owned pet unlock unlocked weapon tool backpack skin gamepass
  passes purchased upgrade perk`);
const isHealth = vocabulary("health hp damage");
const isIncidental = vocabulary(`setting preference pref option volume keybind tutorial cooldown debounce last time
  timestamp rate limit limiter bucket id index color colour selected`);
const isBookkeeping = vocabulary(`request call strike violation warning attempt log sequence seq revision version
  counter dirty ping pending queue queued zoom`);
const isPreference = vocabulary("setting preference pref keybind tutorial analytics telemetry metric");
export const isSaved = vocabulary("data profile save saved store datastore document replica leaderstat stat");

/** Whether instances have a property of this name. */
export function isProperty(name: string): boolean {
  return name === "Value" || HEALTH.has(name) || MOVEMENT.has(name) || ENGINE_PROPERTY.test(name);
}

/** How the state is reached decides most; its name only raises or lowers that. */
export function stakeOf(location: Location): Stake {
  const names = namesOf(location);
  const property = location.path.at(-1) ?? "";
  if (HEALTH.has(property)) return "health";
  if (MOVEMENT.has(property)) return "movement";
  if (ENGINE_PROPERTY.test(property)) return "incidental";
  if (names.includes("leaderstats")) return "wealth";
  const [field, holder] = names.toReversed();
  if (isIncidental(field) || names.some(isPreference)) return "incidental";
  if (isWealth(field)) return "wealth";
  if (isHealth(field)) return "health";
  if (isBookkeeping(field)) return "incidental";
  if (isItems(field) || isItems(holder)) return "items";
  if (isWealth(holder)) return "wealth";
  return names.some(isSaved) ? "saved" : "session";
}

/** The stake of state that is known only by the name of the function or action that changes it. */
export function stakeOfName(name: string): Stake | undefined {
  if (isIncidental(name)) return undefined;
  if (isWealth(name)) return "wealth";
  if (isHealth(name)) return "health";
  return isItems(name) ? "items" : undefined;
}
