import { holdsWaiver } from "./commands.js";
import { PER_PAGE, type Repository } from "./repository.js";

export interface Comment {
  /** Unique across the conversation and the threads, whose numeric ids overlap. */
  readonly nodeId: string;
  readonly id: number;
  readonly author: string;
  /** Written by a bot, or by an App in a person's name. */
  readonly isAutomated: boolean;
  readonly isEdited: boolean;
  readonly body: string;
  readonly createdAt: string;
  readonly url: string;
  /** For a comment on the diff: the id of the first comment of its thread. */
  readonly thread?: number;
}

export interface PostedReview {
  readonly id: number;
  readonly author: string;
  readonly isPending: boolean;
  readonly commit: string;
  readonly body: string;
}

/** All that was said on a pull request, oldest first. */
export interface Conversation {
  readonly comments: readonly Comment[];
  readonly reviews: readonly PostedReview[];
}

interface CommentData {
  readonly id: number;
  readonly node_id: string;
  readonly user: { readonly login: string; readonly type: string } | null;
  readonly performed_via_github_app?: unknown;
  readonly body?: string;
  readonly created_at: string;
  readonly updated_at: string;
  readonly html_url: string;
}

const EDITS = "query ($ids: [ID!]!) { nodes(ids: $ids) { id ... on Comment { lastEditedAt } } }";

interface Edits {
  readonly nodes: readonly ({ readonly id: string; readonly lastEditedAt: string | null } | null)[];
}

function commentOf(data: CommentData, thread?: number): Comment {
  return {
    nodeId: data.node_id,
    id: data.id,
    author: data.user?.login ?? "",
    isAutomated: data.user?.type !== "User" || Boolean(data.performed_via_github_app),
    isEdited: data.updated_at !== data.created_at,
    body: data.body ?? "",
    createdAt: data.created_at,
    url: data.html_url,
    thread,
  };
}

/**
 * Timestamps miss an edit within the same second, and move without one when a pending review is submitted. GraphQL knows
 * for certain, so it is asked about waivers. Where it gives no answer, the timestamps stand.
 */
async function withKnownEdits({ api }: Repository, comments: readonly Comment[]): Promise<Comment[]> {
  const ids = comments.flatMap(({ nodeId, body, isAutomated }) => (!isAutomated && holdsWaiver(body) ? nodeId : []));
  const edited = new Map<string, boolean>();
  for (let from = 0; from < ids.length; from += PER_PAGE) {
    const answer = await api.graphql<Edits>(EDITS, { ids: ids.slice(from, from + PER_PAGE) }).catch(() => undefined);
    for (const node of answer?.nodes ?? []) if (node) edited.set(node.id, node.lastEditedAt !== null);
  }
  return comments.map((comment) => ({ ...comment, isEdited: edited.get(comment.nodeId) ?? comment.isEdited }));
}

export async function readComments(repository: Repository, number: number): Promise<Comment[]> {
  const { api, name } = repository;
  const page = { ...name, per_page: PER_PAGE };
  const [general, inline] = await Promise.all([
    api.paginate(api.rest.issues.listComments, { ...page, issue_number: number }),
    api.paginate(api.rest.pulls.listReviewComments, { ...page, pull_number: number }),
  ]);
  const comments = [
    ...general.map((data) => commentOf(data)),
    ...inline.map((data) => commentOf(data, data.in_reply_to_id ?? data.id)),
  ].sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  return withKnownEdits(repository, comments);
}

export async function readConversation(repository: Repository, number: number): Promise<Conversation> {
  const { api, name } = repository;
  const [comments, reviews] = await Promise.all([
    readComments(repository, number),
    api.paginate(api.rest.pulls.listReviews, { ...name, pull_number: number, per_page: PER_PAGE }),
  ]);
  return {
    comments,
    reviews: reviews.map(({ id, user, state, commit_id, body }) => ({
      id,
      author: user?.login ?? "",
      isPending: state === "PENDING",
      commit: commit_id ?? "",
      body,
    })),
  };
}
