import { contentsOf, stringOf } from "../../flow/resolve.js";
import { LOOKS } from "../../models/roblox/platform.js";
import { namesPlayer } from "../../names.js";
import type { Term } from "../terms.js";
import type { Move } from "./moves.js";
import { prefixesOf } from "./saves.js";
import { isIdentity, slotOf, type Slot } from "./slots.js";
import type { GameTerms } from "./term-reader.js";

/** Which of a game's things belong to a player: by the key that they are filed under, or by a field that names one. */

const isPlayer = (term: Term): boolean =>
  isIdentity(term) ||
  (/^\?\w+(?:\/(?:UserId|Name))?$/.test(term.key) &&
    (term.key.endsWith("UserId") || namesPlayer(term.key.replace(/\/.*/, ""))));

export class Owners {
  /** For a table, the field of its rows that names whose each is. */
  private readonly ofRows = new Map<string, string>();
  /** For a field of instances that have an owner, the field that names the owner. */
  private readonly ofInstances = new Map<string, string>();
  private readonly byPlayer = new Set<string>();
  private readonly written = new Set<string>();

  /** No code files a player in it, so who is on it was settled elsewhere. */
  isRoster = ({ resource, steps, medium, owner, ownedAt }: Slot): boolean =>
    owner === "caller" &&
    ownedAt === steps.length &&
    steps.length > 0 &&
    (medium === "table" || (medium === "saved" && ownedAt > 1)) &&
    !this.written.has(resource);

  fieldOfRows = ({ root }: Slot): string | undefined => this.ofRows.get(root);
  fieldAmong = (fields: readonly string[]): string | undefined =>
    fields.map((field) => this.ofInstances.get(field)).find(Boolean);

  /** It is part of some player's own state. */
  isOfPlayer({ root, steps, ownedAt, medium, who }: Slot): boolean {
    const filed = slotOf(who);
    const isLookedUp =
      steps.includes("leaderstats") || steps[ownedAt - 2] === "Players" || (filed && this.isOfPlayer(filed));
    const isAttribute =
      root === "instance" &&
      typeof steps[0] === "string" &&
      steps[0] !== "Character" &&
      this.byPlayer.has(`player ${steps[0]}`);
    return (
      isLookedUp === true ||
      isAttribute ||
      medium === "saved" ||
      this.byPlayer.has(`${root} ${ownedAt}`) ||
      who?.key.endsWith("UserId") === true
    );
  }

  note({ slot, stored, value, event, act }: Move, terms: GameTerms): void {
    for (const prefix of prefixesOf(slot)) this.written.add(prefix);
    const at = slot.steps.findIndex((step) => typeof step !== "string" && isPlayer(step));
    if (at >= 0) this.byPlayer.add(`${slot.root} ${at + 1}`);
    if (slot.root === "player" && typeof slot.steps[0] === "string") this.byPlayer.add(`player ${slot.steps[0]}`);
    else if (slot.owner === "caller") this.byPlayer.add(`${slot.root} ${slot.ownedAt}`);
    if (slot.owner === "caller" || (act !== "set" && act !== "insert" && act !== "copy")) return;
    const named = contentsOf(stored).find((write) => isPlayer(terms.of(write.value)));
    const isField = isPlayer(value) && typeof slot.steps.at(-1) === "string";
    const field = stored.kind === "object" ? stringOf(named?.key) : isField ? slot.field : undefined;
    if (field === undefined) return;
    if (slot.medium !== "made" && slot.medium !== "instance") this.ofRows.set(slot.root, field);
    else if (event.kind === "store")
      for (const [name, { writes }] of event.object.cells ?? [])
        if (writes && /^\w+$/.test(name) && !LOOKS.test(name) && !/^(?:Parent|Value|CFrame|Position)$/.test(name))
          this.ofInstances.set(name, field);
  }
}
