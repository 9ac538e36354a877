import { nameOfSlot, repeatablesIn, resetsIn, type Repeatable } from "../../src/analysis/index.js";
import { GAME, remote } from "./economy/examples.js";
import { asked, DOUBTFUL, gameRule, named, quoted, requestIn, shown } from "./economy/exploit.js";

const claim = (mark: string): string =>
  GAME + remote("Claim", "", `if data.Welcomed then\n\treturn\nend\n${mark}data.Coins += 500`);

/** The game itself shows that the reward is meant to be had once, or by the hour. */
const isSure = ({ fault, mark }: Repeatable): boolean =>
  fault === "set" || fault === "fleeting" || (fault === "none" && mark !== undefined);

function reasonFor({ fault, mark, test }: Repeatable): string {
  const name = quoted(mark ? nameOfSlot(mark) : "");
  if (!test) return `it is paid for the time since ${name}, which is not moved on`;
  if (fault === "price") return `${asked(test)} is tested, but ${name} is never taken`;
  if (fault === "none") return `${asked(test)} stays true, and nothing marks the reward as taken`;
  if (fault === "kept") return `${name} is handed over and never taken from its giver`;
  if (fault === "skipped") return `it is also granted on a path that does not set ${name}`;
  if (fault === "set") return `${name} is tested but never set`;
  return fault === "key"
    ? `${name} is not tested, set and rewarded under one key`
    : `the reward is saved, but its mark ${name} is not`;
}

export const repeatableReward = gameRule({
  id: "roblox/repeatable-reward",
  title: "A one-time reward can be claimed again",
  invariant: "The mark that is tested is set, under the same key, and lasts as long as the reward does.",
  impact: "Any player can collect a one-time reward without end.",
  reference: {
    risk: "A mark that is never set, is set under another spelling, or is forgotten on leaving stops nobody.",
    file: "Welcome.server.luau",
    wrong: claim(""),
    right: claim("data.Welcomed = true\n"),
    limits:
      "A time that has passed, a milestone or a record that pays must be marked or used up too. A mark that the game clears while its player stays, as between rounds, is taken to be meant to be short.",
  },
  find: (entry, map) => [
    ...resetsIn(entry, map).map(({ change, grant }) => ({
      ...DOUBTFUL,
      effect: change,
      exploit: `A player can collect ${named(grant)} again and again`,
      because: `${named(change)} is cleared for nothing, and it is all that stops a second call of ${requestIn(grant)}`,
      evidence: [{ at: grant.site, note: "this is then granted again" }],
      as: "a player who has had the reward",
      fix: "Keep the reward's mark apart from what this request resets.",
    })),
    ...repeatablesIn(entry)
      .filter(({ test, mark }) => test ?? mark)
      .map((found) => ({
        ...(isSure(found) ? {} : DOUBTFUL),
        effect: found.grant,
        exploit:
          found.fault === "price"
            ? `A player can get ${named(found.grant)} and keep its price`
            : `A player can collect ${named(found.grant)} again and again${found.fault === "fleeting" ? " by rejoining" : ""}`,
        because: reasonFor(found),
        evidence: found.test && shown(found.test, "this passes the next time too"),
        as: `a player who has had the reward${found.fault === "fleeting" ? " and rejoined" : ""}`,
        fix: "Test and set one mark, under the key that picks the reward, in the player's saved data.",
      })),
  ],
});
