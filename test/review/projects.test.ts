import { describe, expect, it } from "vitest";
import { reviewFiles, scanFiles } from "../support/run.js";

const PROJECT = "default.project.json";
const GAME = {
  "src/back/Pay.luau": `local Wallet = require(game.ServerScriptService.Wallet)
game.ReplicatedStorage.Pay.OnServerEvent:Connect(Wallet.add)\n`,
  "src/back/Wallet.luau": "return { add = function(player, amount) player.leaderstats.Coins.Value += amount end }\n",
};
const SOUND = '{ "tree": { "ServerScriptService": { "$path": "src/back" } } }';
const UNUSABLE = [
  ["", "is empty"],
  [" \n", "is empty"],
  ["<<<<<<< ours", "is not valid JSON"],
  // What can be read of it puts the server's scripts on the client.
  [
    '{ "tree": { "StarterGui": { "$path": "ui", "ServerScriptService": { "$path": "src/back" } } }',
    "is not valid JSON",
  ],
  ["{}", "has no `tree`"],
  ["[]", "has no `tree`"],
  ["{{link other.json}}", "is a symbolic link"],
];

describe.each(UNUSABLE)("the Rojo project %j", (text, problem) => {
  const broken = { [PROJECT]: text };
  const said = [{ path: PROJECT, reason: expect.stringContaining(problem) }];

  it("is named by a scan, which finds what it finds with no project", async () => {
    const { findings, notes } = await scanFiles({ ...GAME, ...broken });
    expect(findings).not.toEqual([]);
    expect(findings).toEqual((await scanFiles(GAME)).findings);
    expect(notes).toMatchObject(said);
  });

  it("is a note on a change to the game, and nothing to another change", async () => {
    expect(await reviewFiles(broken, { ...broken, "a.server.luau": "print(1)" })).toMatchObject({
      verdict: "ship",
      notes: said,
    });
    expect((await reviewFiles({ ...GAME, ...broken }, { ...GAME, ...broken, "a.md": "" })).notes).toEqual([]);
  });

  it("stops the change that breaks it", async () => {
    const result = await reviewFiles({ ...GAME, [PROJECT]: SOUND }, { ...GAME, ...broken });
    expect(result).toMatchObject({ verdict: "fix-first", unreviewed: said, notes: [] });
  });
});

it("says nothing of a sound project, or of another tool's file", async () => {
  expect((await scanFiles({ ...GAME, [PROJECT]: SOUND })).notes).toEqual([]);
  expect(await reviewFiles({}, { "app.project.json": "{}" })).toMatchObject({ verdict: "ship", notes: [] });
});
