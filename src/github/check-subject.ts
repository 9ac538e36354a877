/** What a check run reviewed. It is kept in `external_id`, since a fork's check events name no pull request. */
export type Subject =
  | { readonly kind: "pull-request"; readonly number: number }
  /** `number` is the pull request that the group was made for. */
  | { readonly kind: "merge-group"; readonly number: number; readonly base: string };

const EXTERNAL_ID = /^v1:(?:pull-request:(\d+)|merge-group:(\d+):([\da-f]+))$/;

export function externalIdOf(subject: Subject): string {
  return `v1:${subject.kind}:${subject.number}${subject.kind === "merge-group" ? `:${subject.base}` : ""}`;
}

export function subjectOf(externalId: string | null): Subject | undefined {
  const [, pull, queued, base] = EXTERNAL_ID.exec(externalId ?? "") ?? [];
  if (pull) return { kind: "pull-request", number: Number(pull) };
  return base ? { kind: "merge-group", number: Number(queued), base } : undefined;
}
