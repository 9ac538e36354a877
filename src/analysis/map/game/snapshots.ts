import type { Node, Variable } from "../../../languages/form.js";
import { walk } from "../../../languages/walk.js";
import { callsTo } from "../../flow/events.js";
import type { Event } from "../../flow/run.js";
import { termsOf } from "../../flow/terms.js";
import { STORE } from "../../models/roblox/platform.js";
import type { Change, GameEntry } from "./entry.js";

/** A test after a yield sees nothing new if it is of a variable that was filled before. */

/** The record is replaced with a changed copy, so one that was read earlier stays as it was. */
const isReplaced = ({ slot, event }: Change): boolean =>
  (slot.medium === "table" && slot.root.startsWith(`${STORE}:`)) ||
  event.run.events.some((call) => call.kind === "call" && call.site === event.site && call.method === "write");

export function isStale(test: Event, pause: Event, change: Change, { moves }: GameEntry): boolean {
  const frame = test.stack;
  const frames = callsTo(pause);
  if (!frame || test.kind !== "test" || !frames.includes(frame)) return false;
  const pausedAt = (frames[frames.indexOf(frame) + 1] ?? pause).site.start;
  const refilled = new Set<Variable>();
  const [bare, held] = [new Set<Variable>(), new Set<Variable>()];
  let isAsked = false;
  const note = (node: Node): boolean => {
    isAsked ||= node.kind === "call" && node.args.length > 0;
    let root = node;
    while (root.kind === "member") root = root.object;
    if (root.kind === "name") (root === node ? bare : held).add(root.variable);
    return root.kind !== "name";
  };
  walk(frame.function.form, (node) => {
    if (node.kind === "assign" && node.end > pausedAt && node.start < test.site.start)
      for (const target of node.targets) if (target.kind === "name") refilled.add(target.variable);
    if (node.kind === "branch" && node.test.start === test.site.start) walk(node.test, note);
    return true;
  });
  const { label } =
    termsOf(test.value).find((part) => part.label && moves.terms.of(part).key === change.slot.key) ?? {};
  const isOld = (variable: Variable): boolean => !refilled.has(variable);
  const isOfCopy = [...bare].some((variable) => variable.name === label && isOld(variable));
  return isOfCopy || (isReplaced(change) && !(isAsked as boolean) && held.size > 0 && [...held].every(isOld));
}
