import { readFileSync } from "node:fs";
import { expect, it } from "vitest";

const guide = readFileSync("docs/adding-rules.md", "utf8");

it.each(["checks/access/unverified-token.ts", "src/analysis/models/frameworks/bottle.ts"])(
  "the guide shows %s as it is",
  (path) => {
    expect(guide).toContain(`\`\`\`ts\n${readFileSync(path, "utf8")}\`\`\``);
  },
);
