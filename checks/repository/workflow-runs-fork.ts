import type { Program } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import type { Setting } from "./agents/document.js";
import { pastedInto, readByShell } from "./workflows/expressions.js";
import { reachOf } from "./workflows/gates.js";
import { isPrivileged, isWorkflow, stakeOf, workflowIn, type Workflow } from "./workflows/workflow.js";

/** A branch's name alone is looked up in this repository, so it is not among these. */
const FORK =
  /^github\.event\.(?:pull_request\.(?:head\.(?:sha|repo\.\w+)|merge_commit_sha)|workflow_run\.(?:head_sha|head_commit\.id|head_repository\.\w+))$|^(?:steps|needs)\..*\.outputs\..*head[_-]?(?:sha|repo)/;
const PULL_REF = /\bpull\/.+\/(?:head|merge)\b/;
const SWITCHES = /\bgit (?:checkout|switch|merge|pull|reset|clone)\b.*/g;
/** Programs that run what a working tree holds: its scripts, or the hooks of its build. */
const RUNS_TREE =
  /(?:^|[;&|(]|\b(?:sudo|then|do|time)\b)[ \t]*(?:\w+=\S* +)*(?:\.{1,2}\/\S+|(?:npm|pnpm|yarn|bun|deno|npx|pip3?|uv|poetry|pdm|hatch|tox|nox|pytest|pre-commit|make|just|cmake|cargo|go|mvn|gradle|dotnet|bundle|rake|composer|docker (?:build|compose)|terraform|mkdocs|lune)(?!\S)(?! (?:(?:install|i) (?:-g|--global)|--version))|(?:python3?|node|ruby|bash|sh|source) +(?:-m |[\w.]))/m;
const BUILDING_ACTION =
  /^(?:\.\/|docker\/build-push-action|pre-commit\/action|cypress-io\/|gradle\/gradle-build-action|bahmutov\/npm-install|goreleaser\/)/;

/** The folder into which a step checks out a fork's code: empty for the workspace itself. */
function forkFolderOf(step: Setting, scopes: readonly Setting[]): string | undefined {
  const isFork = (text: string): boolean =>
    [...pastedInto(text, scopes), ...readByShell(text, scopes)].some(({ context }) => FORK.test(context));
  if (/^actions\/checkout@/i.test(step.get("uses").text)) {
    const target = ["repository", "ref"].map((key) => step.get("with", key).text).join(" ");
    return isFork(target) || PULL_REF.test(target) ? step.get("with", "path").text.replace(/^\.\/?/, "") : undefined;
  }
  const script = step.get("run").text;
  const switches = script.match(SWITCHES) ?? [];
  return /\bgh pr checkout\b/.test(script) || switches.some((line) => isFork(line) || PULL_REF.test(script))
    ? ""
    : undefined;
}

function runsCodeIn(folder: string, step: Setting, job: Setting): boolean {
  const [script, action] = [step.get("run").text, step.get("uses").text];
  const directory = step.get("working-directory").text || job.get("defaults", "run", "working-directory").text;
  const isThere =
    directory.includes(folder) ||
    action.includes(folder) ||
    script.includes(`cd ${folder}`) ||
    script.includes(`./${folder}/`);
  return isThere && (RUNS_TREE.test(script) || BUILDING_ACTION.test(action));
}

/** `workflow_run` brings a fork's commit only after a workflow that pull requests start. */
function bringsForks(trigger: string, { root }: Workflow, program: Program): boolean {
  if (trigger !== "workflow_run") return trigger === "pull_request_target" || trigger === "issue_comment";
  const names = root.get("on", trigger, "workflows").texts.map(({ text }) => text);
  const earlier = program.paths
    .flatMap((path) => (isWorkflow(path) ? (program.file(path) ?? []) : []))
    .map(workflowIn)
    .filter((other) => names.includes(other.root.get("name").text));
  return (
    earlier.length === 0 || earlier.some(({ triggers }) => triggers.some((name) => name.startsWith("pull_request")))
  );
}

export const workflowRunsFork: Rule = {
  id: "repository/workflow-runs-fork",
  category: "agent-settings",
  severity: "critical",
  title: "A workflow runs a fork's code with the repository's rights",
  invariant: "Code from a fork runs with no secret and no token that can write.",
  surfaces: ["workflows"],
  reference: {
    risk: "`pull_request_target`, `workflow_run` and `issue_comment` run with the repository's secrets. A job that checks out a pull request and builds it hands them to whoever opened it.",
    file: ".github/workflows/test.yml",
    wrong:
      "on: pull_request_target\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n        with:\n          ref: ${{ github.event.pull_request.head.sha }}\n      - run: npm test\n",
    right:
      "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm test\n",
    limits:
      "A job behind a label or a test of the author is silent, and one behind an environment or a permission check is medium. It knows the usual build tools. It does not follow artifacts, caches or reusable workflows: zizmor audits workflows in full.",
  },
  *checkFile(file, program) {
    if (!isWorkflow(file.path)) return;
    const workflow = workflowIn(file);
    const triggers = workflow.triggers.filter((name) => isPrivileged(name) && bringsForks(name, workflow, program));
    for (const job of triggers.length > 0 ? workflow.jobs : []) {
      const stake = stakeOf(workflow, job);
      const steps = stake ? job.get("steps").children : [];
      const ways = steps.flatMap((checkout, index) => {
        const folder = forkFolderOf(checkout, [checkout, job, workflow.root]);
        const runners = folder === undefined ? [] : steps.slice(index).filter((step) => runsCodeIn(folder, step, job));
        return runners.flatMap((runner) =>
          triggers.map((trigger) => {
            const reaches = [checkout, runner].map((step) => reachOf(workflow, job, step, trigger));
            return { checkout, runner, trigger, reaches };
          }),
        );
      });
      const open = ways.find(({ reaches }) => reaches.every((reach) => reach === "open"));
      const way = open ?? ways.find(({ reaches }) => !reaches.includes("closed"));
      if (!way) continue;
      const at = (step: Setting): Setting => step.get(step.get("uses").text ? "uses" : "run");
      yield {
        at: way.checkout.get("with", "ref").text ? way.checkout.get("with", "ref").site : at(way.checkout).site,
        identity: [job.key],
        ...(!open && { severity: "medium", confidence: "unproven" }),
        message: `On \`${way.trigger}\`, the job \`${job.key}\` checks out a pull request's code and runs it with ${stake}.${open ? "" : " That is safe only if the approval or check before it keeps strangers out."}`,
        trace: [
          { at: workflow.root.get("on").site, note: "anyone can cause this event" },
          { at: at(way.checkout).site, note: "the fork's code is checked out" },
          { at: at(way.runner).site, note: "and is run" },
        ],
        impact: "Anyone who opens a pull request can take the job's secrets and use its token.",
        reproduction: "Open a pull request from a fork whose build script prints its environment in base64.",
        fix: "Run the code on `pull_request`. Do what needs rights in a separate workflow that never runs it.",
        regressionTest: "Run zizmor on the workflows in CI.",
      };
    }
  },
};
