import { weakeningRule } from "../weakening/weakening-rule.js";

export const removedCooldown = weakeningRule({
  id: "roblox/removed-cooldown",
  category: "remote-rate",
  topic: "cooldown",
  surfaces: ["remotes"],
  needsEntry: true,
  title: "A cooldown is gone",
  invariant: "What a client could trigger only now and then, it still cannot trigger at will.",
  impact: "A client fires the remote in a loop and takes the reward, or spends the budget, each time.",
  expectation: "the second of two quick calls does nothing",
  reference: {
    risk: "A cooldown is a test and a timestamp. Without either, an honest client behaves the same and a hostile one is unbounded.",
    file: "Daily.server.luau",
    before: `local lastClaim = {}
game.ReplicatedStorage.Claim.OnServerEvent:Connect(function(player)
  if os.clock() - (lastClaim[player] or 0) < 60 then return end
  lastClaim[player] = os.clock()
  announce(player)
end)
`,
    wrong: `local lastClaim = {}
game.ReplicatedStorage.Claim.OnServerEvent:Connect(function(player)
  if os.clock() - (lastClaim[player] or 0) < 60 then return end
  announce(player)
end)
`,
    right: `local lastClaim = {}
game.ReplicatedStorage.Claim.OnServerEvent:Connect(function(player)
  if os.clock() - (lastClaim[player] or 0) < 45 then return end
  lastClaim[player] = os.clock()
  announce(player)
end)
`,
    limits:
      "It reports only code that a remote, prompt or touch reaches. A cooldown must shrink ten times to count, so that tuning a game is silent.",
  },
});
