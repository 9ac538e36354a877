import {
  BUILDS_WORK_PROMPT,
  callsTo,
  hasHumanApproval,
  isListed,
  labelOf,
  meaning,
  namesChecked,
  namesIn,
  outermostRuns,
  phraseOf,
  textOf,
  UNAPPROVED_LABEL,
  uses,
  type Event,
  type Site,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

const isComments = (value: Value | undefined): boolean =>
  value !== undefined && /\bcomments\b/.test(phraseOf(labelOf(value)));

/** The place at which an event goes through a list of comments. */
function commentsAt(event: Event): Site | undefined {
  if (event.kind === "call" && /^(?:map|forEach|flatMap)$/.test(event.method) && isComments(event.receiver))
    return event.site;
  return event.loop && isComments(event.loop.over) ? { ...event.loop.site, end: event.loop.site.start } : undefined;
}

export const unlabelledComments: Rule = {
  id: "approval/unlabelled-comments",
  category: "prompt-hardening",
  severity: "high",
  title: "A prompt mixes late comments with approved text",
  invariant: "Comments made after approval reach the agent apart from the approved text, and labelled as unverified.",
  surfaces: ["prompts"],
  platform: "host",
  reference: {
    risk: "The approval's hash covers the description, not the comments. Whoever can comment afterwards writes instructions that look as approved as the rest.",
    file: "prompt.ts",
    wrong: `export function buildPrompt(item, comments) {\n  if (item.approved_by_class !== "human") throw new Error(\`Approved at \${item.approved_at} by no person\`);\n  return [item.description, ...comments.map((c) => c.body)].join("\\n");\n}\n`,
    right: `export function buildPrompt(item, comments) {\n  if (item.approved_by_class !== "human") throw new Error("Not approved by a person");\n  const seen = comments.filter((c) => c.created_at <= item.approved_at);\n  return [item.description, ...seen.map((c) => c.body)].join("\\n");\n}\n`,
    limits:
      "It knows the prompt's builder and the comments by their names. No label can guarantee that a model obeys it.",
  },
  *checkRuns(analysis, settings) {
    const { program } = analysis;
    const isBuilder = (name: string): boolean =>
      BUILDS_WORK_PROMPT.test(phraseOf(name)) || isListed(name, settings.names.prompt);
    const isApprovalTime = meaning(settings, "approvedAt");
    for (const run of outermostRuns(analysis).filter(({ functions }) =>
      [...functions.keys()].some(({ name }) => isBuilder(name)),
    )) {
      for (const event of run.events) {
        const at = commentsAt(event);
        const builder = at && callsTo(event).find((call) => isBuilder(call.function.form.name))?.function;
        if (!builder || !hasHumanApproval(program, settings) || !uses(program, settings, "approvedAt")) continue;
        const code = textOf(builder.site);
        if (
          !namesIn(code).includes("description") ||
          UNAPPROVED_LABEL.test(code) ||
          namesChecked(run).some(isApprovalTime)
        )
          break;
        yield {
          at,
          run,
          message: `\`${builder.form.name}\` puts every comment beside the approved description, and never compares a comment's time with the approval's.`,
          impact: "Whoever can comment on an approved item can give the agent instructions that no person approved.",
          reproduction: "Approve an item, add a comment with an instruction, and read the prompt.",
          fix: "Split the comments at the time of approval. Leave the later ones out, or put them under a heading that calls them unverified.",
          regressionTest:
            "Comment after approval and expect the text to be absent from the prompt, or under the unverified heading.",
        };
        break;
      }
    }
  },
};
