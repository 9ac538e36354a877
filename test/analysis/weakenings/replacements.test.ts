import { describe } from "vitest";
import { edits } from "./edits.js";

describe("a banned name", () => {
  const validate = `DANGEROUS_COMMANDS = {"bash", "sed", "env"}
ALIASES = {"gsed": "sed"}

def validate_command(argv):
    name = argv[0]
    if name in DANGEROUS_COMMANDS:
        raise ValueError("rejected")
    run(argv)
`;
  edits("shell.py", validate, [
    ["without its folder", undefined, "= argv[0]", "= os.path.basename(argv[0])"],
    ["in lower case", undefined, "= argv[0]", "= argv[0].lower()"],
    ["by its aliases too", undefined, "= argv[0]", "= ALIASES.get(argv[0], argv[0])"],
    [
      "among many more",
      undefined,
      '"env"',
      `"env", ${Array.from({ length: 50 }, (_, at) => `"tool${at}"`).join(", ")}`,
    ],
    ["cut short", "command", "= argv[0]", "= argv[0][:2]"],
  ]);
  const allow = validate.replaceAll("DANGEROUS", "ALLOWED").replace("name in", "name not in");
  edits("shell.py", allow, [["allowed from any folder", "command", "= argv[0]", "= os.path.basename(argv[0])"]]);
});

describe("a handler that answers through a continuation", () => {
  const auth = `function auth(req, res, next) {
  passport.authenticate(kind, (err, user, info) => {
    if (err) return next(err);
    if (req.isHTML && !user) {
      res.redirect("/logout");
      return;
    }
    if (!user && isStrict) throw new HttpError("Unauthorized", 401);
    return next();
  })(req, res, next);
}
`;
  const before = (line: string) => ["    if (err)", `    ${line}\n    if (err)`];
  edits("auth.js", auth, [
    ["with one more refusal", undefined, ...before('if (info.failed) return next(new HttpError("Failed", 401));')],
    ["with a way round", "gate", ...before("if (info.guest) return next();")],
  ]);
});

describe("a cooldown's record", () => {
  const heal = `local cooldowns = {}
Heal.OnServerEvent:Connect(function(player, quiet)
	if tick() - (cooldowns[player] or 0) < 5 then return end
	cooldowns[player] = tick()
	player.Character.Humanoid.Health = 100
end)
Players.PlayerRemoving:Connect(function(player)
	cooldowns[player] = nil
end)
`;
  const record = "cooldowns[player] = tick()";
  edits("Heal.server.luau", heal, [
    ["after a new refusal", undefined, record, `if quiet then return end\n\t${record}`],
    ["at the client's word", "cooldown", record, `if quiet then ${record} end`],
  ]);
});

describe("a line of the log", () => {
  const connect = `export function connect(config, url) {
  console.log("connecting", redact(config));
  return open(url);
}
`;
  edits("db.ts", connect, [
    ["of something else", undefined, "redact(config)", "pool.label"],
    ["of a harmless part", undefined, "redact(config)", "config.id"],
    ["of the keys", undefined, "redact(config)", "Object.keys(config)"],
    ["of any other part", "redaction", "redact(config)", "config.headers"],
    ["of it all", "redaction", "redact(config)", "JSON.stringify(config)"],
  ]);
});

describe("a limit on what is gathered", () => {
  const parse = `MAX_COUNT = 1000

def parse(source):
    found = []
    for match in scan(source):
        if len(found) >= MAX_COUNT:
            raise ValueError("too many sections")
        found.append((match.title, match.start))
    return found
`;
  edits("sections.py", parse, [
    ["with shorter items", undefined, "match.title", "match.title[:200]"],
    ["with shorter items, far more of them", "limit", "match.title", "match.title[:200]", "1000", "1000000"],
  ]);
});
