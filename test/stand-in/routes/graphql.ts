// Queries are recognised by the field that they ask for, not parsed: each answer holds every field that is modelled.
import { z } from "zod";
import { allows } from "../credentials.js";
import type { Comment, Pull, ReviewComment } from "../pull.js";
import { parsed, route, type Call } from "../route.js";

const Request = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).default({}) });

const failure = (type: string, message: string) => ({ data: null, errors: [{ type, message }] });
const NOT_FOUND = failure("NOT_FOUND", "Could not resolve to a node");

function threadJson(pull: Pull, first: ReviewComment) {
  const comments = pull.reviewComments.filter(({ id, in_reply_to_id }) => (in_reply_to_id ?? id) === first.id);
  return {
    id: `PRRT_${first.id}`,
    isResolved: first.resolved ?? false,
    isOutdated: pull.lineNow(first) === null,
    comments: { nodes: comments.map(({ id }) => ({ id: `PRRC_${id}`, databaseId: id, fullDatabaseId: String(id) })) },
  };
}

function answer({ github, token, body }: Call) {
  const { query, variables } = parsed(Request, body);
  const argument = (name: string, within = "") => {
    const text = new RegExp(`${within}[^)]*?[({,\\s]${name}:\\s*([$\\w]+)`).exec(query.slice(query.indexOf("{")))?.[1];
    return text?.startsWith("$") ? variables[text.slice(1)] : text;
  };
  const pulls = [...github.repositories.values()]
    .filter((repo) => repo.isVisibleTo(token))
    .flatMap((repo) => repo.pulls);

  const mutation = /\b(un)?resolveReviewThread\b/.exec(query);
  if (mutation) {
    if (!allows(token.permissions, "contents:write"))
      return failure("FORBIDDEN", "Resource not accessible by integration");
    const isFirst = ({ id }: ReviewComment) => `PRRT_${id}` === argument("threadId");
    const pull = pulls.find(({ reviewComments }) => reviewComments.some(isFirst));
    if (!pull) return NOT_FOUND;
    const first = Object.assign(pull.reviewComments.find(isFirst)!, { resolved: !mutation[1] });
    return { data: { [mutation[0]]: { thread: threadJson(pull, first) } } };
  }

  if (query.includes("lastEditedAt")) {
    const comments = pulls.flatMap(({ issueComments, reviewComments }) => [
      ...issueComments.map((comment) => [`IC_${comment.id}`, comment] as const),
      ...reviewComments.map((comment) => [`PRRC_${comment.id}`, comment] as const),
    ]);
    const byId = new Map<string, Comment>(comments);
    const nodes = parsed(z.array(z.string()).max(100), argument("ids")).map((id) => {
      const comment = byId.get(id);
      return comment ? { id, lastEditedAt: comment.edited ? comment.updated_at : null } : null;
    });
    return { data: { nodes } };
  }

  if (!query.includes("reviewThreads")) return failure("UNKNOWN", "The stand-in does not know this query");
  const pull = pulls.find(
    ({ repo, number }) => repo.fullName === `${argument("owner")}/${argument("name")}` && number === argument("number"),
  );
  if (!pull) return NOT_FOUND;
  const size = Number(argument("first", "reviewThreads"));
  if (!(size <= 100)) return failure("EXCESSIVE_PAGINATION", "Ask for 100 records or fewer");
  const start = Number(argument("after", "reviewThreads") ?? 0);
  const firsts = pull.reviewComments.filter(({ in_reply_to_id }) => !in_reply_to_id);
  const reviewThreads = {
    nodes: firsts.slice(start, start + size).map((first) => threadJson(pull, first)),
    pageInfo: { hasNextPage: start + size < firsts.length, endCursor: String(start + size) },
  };
  return { data: { repository: { pullRequest: { reviewThreads } } } };
}

export const GRAPHQL_ROUTE = route("POST /graphql", "pull_requests:read", answer);
