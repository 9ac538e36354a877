import { isAlias, isCollection, isNode, parseDocument } from "yaml";
import { memoized, siteOf, siteOfLine, type Site, type SourceFile } from "../../../src/analysis/index.js";
import { Setting } from "../agents/document.js";

export const isWorkflow = (path: string): boolean => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path);

/** Anyone can cause these, and they run with the repository's secrets and token. */
const PRIVILEGED = [
  "pull_request_target",
  "workflow_run",
  "issue_comment",
  "issues",
  "discussion",
  "discussion_comment",
];

export const isPrivileged = (trigger: string): boolean => PRIVILEGED.includes(trigger);

export interface Workflow {
  readonly root: Setting;
  readonly triggers: readonly string[];
  readonly jobs: readonly Setting[];
}

export const workflowIn = memoized((file: SourceFile): Workflow => {
  const document = parseDocument(file.text, { merge: true, uniqueKeys: false, logLevel: "silent" });
  const locate = (path: readonly (string | number)[]): Site => {
    const node = path.reduce<unknown>((outer, key) => {
      const inner = isCollection(outer) ? (outer.get(key, true) ?? outer) : outer;
      return isAlias(inner) ? inner.resolve(document) : inner;
    }, document.contents);
    return isNode(node) && node.range
      ? siteOf(file, { start: node.range[0], end: node.range[1] })
      : siteOfLine(file, 1);
  };
  let value: unknown;
  try {
    value = document.toJS();
  } catch {
    // An alias has no anchor or expands without bound. GitHub does not run such a file either.
  }
  const root = new Setting(value, locate);
  const on = root.get("on");
  const triggers = on.text ? [on.text] : on.children.map(({ text, key }) => (Array.isArray(on.value) ? text : key));
  return { root, triggers, jobs: root.get("jobs").children };
});

/** The part of a setting that holds some text, or else all of it. */
export function siteWithin({ site }: Setting, text: string): Site {
  const offset = site.file.text.slice(site.start, site.end).indexOf(text);
  return offset === -1 ? site : { ...site, start: site.start + offset, end: site.start + offset + text.length };
}

const textsIn = (setting: Setting): string[] => [setting.text, ...setting.children.flatMap(textsIn)];

/** What code in a job can take: a secret, or a token that writes. */
export function stakeOf({ root }: Workflow, job: Setting): string | undefined {
  const texts = [job, root.get("env")].flatMap(textsIn).join("\n");
  const secret = /\bsecrets\.(?!GITHUB_TOKEN\b)\w+|\bsecrets\[|\(secrets\)/i.exec(texts)?.[0];
  if (secret) return /\w$/.test(secret) ? `\`${secret}\`` : "the repository's secrets";
  const permissions = [job, root].map((part) => part.get("permissions")).find(({ value }) => value !== undefined);
  if (!permissions) return "a token whose rights the workflow does not limit";
  return permissions.texts.some(({ text }) => text.startsWith("write")) ? "a token that can write" : undefined;
}
