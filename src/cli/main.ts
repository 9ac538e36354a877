#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../errors.js";
import { CommitTree } from "../git/commit-tree.js";
import { FolderTree } from "../git/folder-tree.js";
import { mergeBase, resolveCommit } from "../git/git.js";
import type { Review } from "../review/result.js";
import { review } from "../review/review.js";
import { scan } from "../review/scan.js";
import { DEFAULT_SETTINGS as settings } from "../settings/settings.js";

function print(result: Review, format: string): void {
  const lines = [
    ...result.findings.map((f) => `${f.severity} ${f.rule} ${f.path}:${f.line} ${f.message}`),
    ...result.unreviewed.map((u) => `unreviewed ${u.path}:${u.line ?? 1} ${u.reason}`),
    result.verdict,
  ];
  console.log(format === "json" ? JSON.stringify(result, null, 2) : lines.join("\n"));
  process.exitCode = result.verdict === "ship" ? 0 : 1;
}

const program = new Command("gatehouse");
program
  .command("scan")
  .option("--repo <dir>", "", ".")
  .option("--ref <rev>")
  .option("--format <format>", "", "text")
  .action(async ({ repo, ref, format }: { repo: string; ref?: string; format: string }) => {
    print(
      await scan(ref ? new CommitTree(repo, resolveCommit(repo, ref)) : new FolderTree(repo), { settings }),
      format,
    );
  });
program
  .command("review")
  .option("--repo <dir>", "", ".")
  .option("--base <rev>", "", "HEAD")
  .option("--head <rev>")
  .option("--format <format>", "", "text")
  .action(async ({ repo, base, head, format }: { repo: string; base: string; head?: string; format: string }) => {
    const tip = resolveCommit(repo, head ?? "HEAD");
    const baseTree = new CommitTree(repo, mergeBase(repo, resolveCommit(repo, base), tip));
    print(await review(baseTree, head ? new CommitTree(repo, tip) : new FolderTree(repo), { settings }), format);
  });
try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = 2;
}
