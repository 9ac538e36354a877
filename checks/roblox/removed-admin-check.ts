import { weakeningRule } from "../weakening/weakening-rule.js";

export const removedAdminCheck = weakeningRule({
  id: "roblox/removed-admin-check",
  category: "remote-authorization",
  topic: "admin",
  surfaces: ["remotes"],
  title: "An admin check is weaker",
  invariant: "Only those whom the server trusted before can use an admin's powers.",
  impact: "A player who is not an admin can use an admin's powers.",
  expectation: "nothing happens for that player",
  reference: {
    risk: "Any client can fire an admin remote. The server's test of the caller is the only thing that makes it an admin's.",
    file: "Admin.server.luau",
    before: `local function shutDown(player)
  if player:GetRankInGroup(1234) < 250 then return end
  startShutdown()
end
`,
    wrong: `local function shutDown(player)
  if player:GetRankInGroup(1234) < 1 then return end
  startShutdown()
end
`,
    right: `local function shutDown(player)
  if player:GetRankInGroup(1234) < 254 then return end
  startShutdown()
end
`,
    limits:
      "It knows the check by its words: admin, staff, a group rank or a user id. It reports a new entry in a list of admins, and cannot tell whether that person is trusted.",
  },
});
