import { z } from "zod";
import { hunksOf } from "../git-store.js";
import type { Pull } from "../pull.js";
import { found, invalid, paged, parsed, route, type Call } from "../route.js";
import { reviewJson } from "../shapes.js";
import { pullOf } from "./pulls.js";

export const Body = z.string().max(65_536, "Body is too long");
const Side = z.enum(["LEFT", "RIGHT"]);
export const Inline = z.strictObject({
  path: z.string(),
  body: Body.min(1),
  line: z.int(),
  side: Side.default("RIGHT"),
  start_line: z.int().optional(),
  start_side: Side.optional(),
});
const Create = z.strictObject({
  commit_id: z.string().optional(),
  event: z.enum(["COMMENT", "APPROVE", "REQUEST_CHANGES"]).optional(),
  body: Body.default(""),
  comments: z.array(Inline).default([]),
});
const STATES = { COMMENT: "COMMENTED", APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" };

export function requireAnchors(pull: Pull, commit: string, comments: z.infer<typeof Inline>[]) {
  const { git } = pull.repo;
  if (!pull.heads.includes(commit)) throw invalid("commit_id is not part of the pull request");
  const files = git.diff(git.mergeBase(pull.repo.resolve(pull.base)!, commit)!, commit);
  for (const { path, line, side, start_line, start_side = side } of comments) {
    const file = files.find(({ filename }) => filename === path);
    if (!file) throw invalid("Path could not be resolved");
    if (!file.patch) throw invalid("path diff too large");
    const hunks = hunksOf(file.patch);
    const hunkAt = (at: number, on: typeof side) =>
      hunks.find((hunk) => at >= hunk[on].start && at < hunk[on].start + hunk[on].count);
    if (!hunkAt(line, side)) throw invalid("Line could not be resolved");
    if (start_line === undefined) continue;
    if (start_line >= line) throw invalid("start_line must precede the end line");
    if (hunkAt(start_line, start_side) !== hunkAt(line, side))
      throw invalid("start_line must be part of the same hunk as the line");
  }
}

function visibleReviews(call: Call) {
  return pullOf(call).reviews.filter(({ state, login }) => state !== "PENDING" || login === call.token.login);
}

function reviewOf(call: Call) {
  return found(visibleReviews(call).find(({ id }) => id === Number(call.params.review_id)));
}

const REVIEWS = "/repos/{owner}/{repo}/pulls/{pull_number}/reviews";

export const REVIEW_ROUTES = [
  route(`GET ${REVIEWS}`, "pull_requests:read", (call) =>
    paged(call, visibleReviews(call), (page) => page.map((review) => reviewJson(pullOf(call), review))),
  ),
  route(`POST ${REVIEWS}`, "pull_requests:write", (call) => {
    const pull = pullOf(call);
    const { login } = call.token;
    const { commit_id = pull.headSha, event, body, comments } = parsed(Create, call.body);
    if (event && event !== "APPROVE" && !body) throw invalid("Body is required");
    if (pull.reviews.some((review) => review.state === "PENDING" && review.login === login))
      throw invalid("User can only have one pending review per pull request");
    requireAnchors(pull, commit_id, comments);
    const review = pull.addReview(login, body, event ? STATES[event] : "PENDING", commit_id);
    for (const comment of comments)
      pull.reviewComments.push({ ...pull.newComment(login, comment.body), ...comment, reviewId: review.id, commit_id });
    return reviewJson(pull, review);
  }),
  route(`PUT ${REVIEWS}/{review_id}`, "pull_requests:write", (call) =>
    reviewJson(pullOf(call), Object.assign(reviewOf(call), parsed(z.strictObject({ body: Body }), call.body))),
  ),
  route(`DELETE ${REVIEWS}/{review_id}`, "pull_requests:write", (call) => {
    const { reviews, reviewComments } = pullOf(call);
    const review = reviewOf(call);
    if (review.state !== "PENDING") throw invalid("Can not delete a non-pending pull request review");
    reviews.splice(reviews.indexOf(review), 1);
    reviewComments.splice(0, Infinity, ...reviewComments.filter(({ reviewId }) => reviewId !== review.id));
    return reviewJson(pullOf(call), review);
  }),
];
