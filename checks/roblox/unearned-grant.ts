import { unearnedIn, type Unearned } from "../../src/analysis/index.js";
import { GAME, remote } from "./economy/examples.js";
import { DOUBTFUL, gameRule, named, quoted, type Exploit } from "./economy/exploit.js";

const SURE = new Set<Unearned["by"]>(["amount", "ask", "choice"]);

function wordsFor({ grant, by, name }: Unearned): Pick<Exploit, "exploit" | "because" | "fix"> {
  const [what, value] = [named(grant), quoted(name)];
  switch (by) {
    case "amount":
      return {
        exploit: `A player can name their own ${what}`,
        because: `the client's ${value} is the amount, and the server has not seen it earned. A limit only sets how much each call gives`,
        fix: "Work the amount out on the server, from what the server saw.",
      };
    case "target":
      return {
        exploit: `A player can collect ${what} from anything that they name, from anywhere`,
        because: `the client's ${value} picks what pays, and it is not shown to be near, beaten or theirs`,
        fix: `Test on the server the state of ${value}, and its distance from the player or its owner.`,
      };
    case "row":
      return {
        exploit: `A player can name the ${value} that pays the most ${what}`,
        because: `the client's ${value} picks the amount, and is never compared with what was used up or done`,
        fix: `Look the amount up by what the server recorded, or refuse unless ${value} matches that.`,
      };
    case "flag":
      return {
        exploit: `A player can get more ${what}, or pay nothing for it, by saying so`,
        because: `the client's ${value} alone decides that, and the server does not check it`,
        fix: `Decide it from what the server knows, and not from ${value}.`,
      };
    case "field":
      return {
        exploit:
          grant.act === "loss"
            ? `A player can pay with any number in their record instead of ${value}`
            : `A player can set their own ${value}`,
        because: `the client names the field that is written, in the record that also holds ${value}`,
        fix: "Refuse any field that is not on a list of those which a client may set.",
      };
    case "draw":
      return {
        exploit: `A player can choose the ${what} that is meant to be drawn`,
        because: `the client's ${value} decides the draw`,
        fix: "Draw on the server, from a generator that the client cannot seed.",
      };
    case "rate":
      return {
        exploit: `Any player can set ${what}, which goes into what everyone is paid or charged`,
        because: "nothing asks who is calling, and nothing is paid",
        fix: "Refuse unless the caller is one of the game's staff.",
      };
    case "requirement":
      return {
        exploit: `A player can get ${what} without meeting its ${value}`,
        because: `the server records that ${value}, and never reads it here`,
        fix: `Refuse unless the player's own progress meets ${value}.`,
      };
    default:
      return {
        exploit: `A player can get ${by === "choice" ? "any " : ""}${what} just by asking`,
        because: `${by === "choice" ? `the client's ${value} picks the reward, and ` : ""}nothing is paid, used up, marked or seen by the server first`,
        fix: "Grant it only for a payment, a saved mark, or an event that the server saw.",
      };
  }
}

export const unearnedGrant = gameRule({
  id: "roblox/unearned-grant",
  title: "A reward is granted on the client's word",
  invariant:
    "Every grant has a cause: a payment, something used up, a mark, an event that the server saw, or a privilege.",
  impact: "Any player can make currency, items or a score from nothing.",
  reference: {
    risk: "A bounded amount is not a deserved one: the client can send the limit, and send it again.",
    file: "Race.server.luau",
    wrong: GAME + remote("Finish", "prize", "if prize > 0 and prize <= 500 then\n\tdata.Coins += prize\nend"),
    right: GAME + remote("Finish", "", "data.Coins += data.Laps * 50\ndata.Laps = 0"),
    limits:
      "A fixed reward behind a cooldown is taken for the game's own clicking, unless it is 100 or more and the wait is ten seconds or less. Any test of the server's state counts as having seen the event.",
  },
  find: (entry, map) =>
    unearnedIn(entry, map).map((found) => ({
      ...(SURE.has(found.by) ? {} : DOUBTFUL),
      ...wordsFor(found),
      effect: found.grant,
      as: "a player who has done nothing to earn it",
    })),
});
