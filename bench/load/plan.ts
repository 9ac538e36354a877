import { createHash } from "node:crypto";
import type { StandInGitHub } from "../../test/stand-in/github.js";
import type { Pull } from "../../test/stand-in/pull.js";

const PULLS_PER_INSTALLATION = 10;
/** The share of deliveries that repeat the one before, as GitHub's can. */
const REPEATS = 0.1;

const script = (amount: string, version: number): string => `-- Version ${version}
local Sell = game.ReplicatedStorage.Sell
local PRICES = { Sword = 10 }

Sell.OnServerEvent:Connect(function(player, item, price)
	player.leaderstats.Coins.Value += ${amount}
end)
`;

/** A repeatable stream of numbers from 0 up to 1. */
export function randomFrom(seed: string): () => number {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** One pull request's life: each commit either has the one flaw or has not. */
export interface Story {
  pull?: Pull;
  endsFlawed: boolean;
}

export interface Plan {
  readonly stories: readonly Story[];
  /** Each changes GitHub's state and sends one delivery. */
  readonly steps: readonly (() => Promise<unknown>)[];
}

/** Makes every commit beforehand, so that the stand-in's own git work does not delay deliveries while they are timed. */
export function planLoad(github: StandInGitHub, pulls: number, deliveries: number, random: () => number): Plan {
  const repositories = Array.from({ length: Math.ceil(pulls / PULLS_PER_INSTALLATION) }, (_, index) =>
    github.createRepository(`owner-${index}/game`, { files: { "Shop.server.luau": script("PRICES[item]", 0) } }),
  );
  const stories: Story[] = Array.from({ length: pulls }, () => ({ endsFlawed: false }));
  const heads = new Map<Story, string>();
  const steps = Array.from({ length: deliveries }, (_, step) => {
    const index = step < pulls ? step : Math.floor(random() * pulls);
    const [story, repository] = [stories[index], repositories[index % repositories.length]];
    const main = repository?.resolve("main");
    if (!story || !repository || !main) throw new Error("The plan has no such pull request.");
    const before = heads.get(story);
    if (before && random() < REPEATS) return async () => story.pull?.announce("synchronize", { before, after: before });
    story.endsFlawed = random() < 0.5;
    const head = repository.git.commit(
      { "Shop.server.luau": script(story.endsFlawed ? "price" : "PRICES[item]", step + 1) },
      [main],
    );
    heads.set(story, head);
    repository.git.prepare(main, head);
    if (before) return async () => story.pull?.forcePush(head);
    return () => {
      const opening = repository.openPull({ head });
      story.pull = repository.pulls.at(-1);
      return opening;
    };
  });
  return { stories, steps };
}
