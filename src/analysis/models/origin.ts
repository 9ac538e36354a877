import type { Flow } from "../flow/flows.js";
import { stringOf } from "../flow/resolve.js";
import type { Value } from "../flow/values.js";

const DECODES = /parse(?:async)?$|^loads$|^json$|^get_json$|validate|dump$|^dict$/i;
const SPLITS_LOCATION = /^(?:url|path)\b/;

function keepsFields(step: Value): boolean {
  if (step.kind !== "result") return step.kind !== "operation";
  const { method, name } = step.call;
  return step.passes !== "part" || (DECODES.test(method) && !SPLITS_LOCATION.test(name));
}

/** The one argument or field that a flow starts from. A check of any value made from it is a check of it. */
export function originOf({ steps, input }: Flow): Value {
  const reshaped = steps.findIndex((step) => !keepsFields(step));
  return steps.slice(0, reshaped < 0 ? undefined : reshaped).findLast((step) => step.kind === "member") ?? input;
}

/** The names of the fields that a flow reads, outermost first. */
export function fieldsOn({ steps }: Pick<Flow, "steps">): string[] {
  return steps.flatMap((step) => (step.kind === "member" ? (stringOf(step.key) ?? []) : []));
}

/** The origin as its caller knows it: `repo_path`. */
export function originNameOf(flow: Flow): string {
  const steps = flow.steps.slice(0, flow.steps.indexOf(originOf(flow)) + 1);
  return fieldsOn({ steps }).findLast((name) => /^[\w-]{1,40}$/.test(name)) ?? flow.input.label ?? "input";
}
