import { posix } from "node:path";
import type { Repository } from "../repository.js";
import { found, paged, Refusal, Reply, route, type Call } from "../route.js";
import { commitJson, fileJson, repositoryJson, userJson } from "../shapes.js";

const PERMISSIONS = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", none: "none" };

function compare(call: Call) {
  const { repo } = call;
  const [base, head] = call.params.basehead!.split("...").map((ref) => found(repo.resolve(ref))) as [string, string];
  const mergeBase = repo.git.mergeBase(base, head);
  if (!mergeBase) throw new Refusal(404, `No common ancestor between ${base} and ${head}.`);
  const ahead = repo.git.commitsBetween(mergeBase, head);
  const behind = mergeBase === base ? 0 : repo.git.commitsBetween(mergeBase, base).length;
  const { page = "1", per_page } = Object.fromEntries(call.url.searchParams);
  const shape = (commits: string[]) => ({
    status: ahead.length > 0 ? (behind > 0 ? "diverged" : "ahead") : behind > 0 ? "behind" : "identical",
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, mergeBase),
    commits: commits.map((sha) => commitJson(repo, sha)),
    files: page === "1" ? repo.git.diff(mergeBase, head).slice(0, 300).map(fileJson) : undefined,
  });
  return per_page ? paged(call, ahead, shape) : shape(ahead.slice(-250));
}

/** Follows a link to a file in the repository, as GitHub does. */
function entryAt({ git }: Repository, commit: string, path: string) {
  const entry = found(git.entry(commit, path));
  if (entry.mode !== "120000") return entry;
  return git.entry(commit, posix.join(posix.dirname(path), String(git.blob(entry.sha)))) ?? entry;
}

function contents({ repo, params, url, headers }: Call) {
  const path = params.path!;
  const { mode, type, sha } = entryAt(
    repo,
    found(repo.resolve(url.searchParams.get("ref") ?? repo.defaultBranch)),
    path,
  );
  const names = { sha, path, name: posix.basename(path) };
  if (type === "tree") return [];
  if (type === "commit") return { ...names, type: "submodule", size: 0 };
  const bytes = repo.git.blob(sha);
  if (mode === "120000") return { ...names, type: "symlink", size: bytes.length, target: String(bytes) };
  if (headers.accept?.includes("raw"))
    return new Reply(200, bytes, { "content-type": "application/vnd.github.raw; charset=utf-8" });
  const content =
    bytes.length > 2 ** 20
      ? { encoding: "none", content: "" }
      : { encoding: "base64", content: bytes.toString("base64").replace(/.{60}/g, "$&\n") };
  return { ...names, type: "file", size: bytes.length, ...content };
}

/** Follows first parents, newest first. */
function history(call: Call) {
  const { repo } = call;
  const { sha = repo.defaultBranch, path } = Object.fromEntries(call.url.searchParams);
  const commits: string[] = [];
  for (let commit: string | undefined = found(repo.resolve(sha)); commit;) {
    const parent: string | undefined = repo.git.describe(commit).parents[0];
    if (!path || repo.git.entry(commit, path)?.sha !== (parent && repo.git.entry(parent, path)?.sha))
      commits.push(commit);
    commit = parent;
  }
  return paged(call, commits, (page) => page.map((commit) => commitJson(repo, commit)));
}

export const REPOSITORY_ROUTES = [
  route("GET /user", "metadata:read", ({ token }) => {
    if (token.login.endsWith("[bot]")) throw new Refusal(403, "Resource not accessible by integration");
    return userJson(token.login);
  }),
  route("GET /repos/{owner}/{repo}/git/blobs/{file_sha}", "contents:read", ({ repo, params }) => {
    const bytes = repo.git.blob(params.file_sha!);
    return { sha: params.file_sha, size: bytes.length, encoding: "base64", content: bytes.toString("base64") };
  }),
  route("GET /repos/{owner}/{repo}", "metadata:read", ({ repo }) => repositoryJson(repo)),
  route("GET /repos/{owner}/{repo}/compare/{basehead}", "contents:read", compare),
  route("GET /repos/{owner}/{repo}/contents/{path}", "contents:read", contents),
  route("GET /repos/{owner}/{repo}/commits", "contents:read", history),
  route("GET /repos/{owner}/{repo}/commits/{ref}", "contents:read", ({ repo, params }) =>
    commitJson(repo, found(repo.resolve(params.ref!))),
  ),
  route("GET /repos/{owner}/{repo}/branches/{branch}", "contents:read", ({ repo, params }) => ({
    name: params.branch,
    commit: commitJson(repo, found(repo.branches.get(params.branch!))),
  })),
  route("GET /repos/{owner}/{repo}/git/ref/{ref}", "contents:read", ({ repo, params }) => ({
    ref: `refs/${params.ref}`,
    object: { type: "commit", sha: found(repo.branches.get(params.ref!.replace(/^heads\//, ""))) },
  })),
  route("GET /repos/{owner}/{repo}/collaborators/{username}/permission", "metadata:read", ({ repo, params }) => {
    const role = repo.collaborators.get(params.username!) ?? "none";
    return { permission: PERMISSIONS[role], role_name: role, user: userJson(params.username!) };
  }),
];
