import type { Flow } from "../../flow/flows.js";
import { candidatesOf, stringOf } from "../../flow/resolve.js";
import { labelOf } from "../../flow/terms.js";
import { isInput, type ResultValue, type Value } from "../../flow/values.js";

/** Rebuilds the text that a program puts round untrusted data. */

/** Stands for text of the program's own that is not known. */
const OWN = "\uE000";
/** Stands for other untrusted text. */
export const FOREIGN = "\uE001";

const MAX_PARTS = 200;
const PLACEHOLDER = /%(?:\(\w+\))?[sr]|\{\w*(?:![rs])?\}/;
const ORIGIN = /(?:^|\.)(?:host_url|url_root|root_url|base_url|origin)$/;
const PATH_JOIN = /^(?:(?:os\.)?path|posixpath|pathlib)\b.*\.(?:join|resolve|\w*Path)$|\.joinpath$/;

export interface Surroundings {
  readonly before: string;
  readonly after: string;
}

/** One text that the value can be. */
export function sampleOf(value: Value, budget = { parts: MAX_PARTS }): string {
  const known = stringOf(value);
  if (known !== undefined) return known;
  if (budget.parts-- > 0) {
    if (value.kind === "operation" && (value.operator === "concat" || value.operator === "+"))
      return value.operands.map((operand) => sampleOf(operand, budget)).join("");
    if (value.kind === "result" && value.passes === "whole" && value.carries[0])
      return sampleOf(value.carries[0], budget);
    if (value.kind === "result" && PATH_JOIN.test(value.call.name) && value.call.args.length > 0)
      return value.call.args.map((part) => sampleOf(part, budget)).join("/");
    const options = value.kind === "choice" ? value.options.map((option) => option.value) : [];
    const text = options.find((option) => option.kind === "operation" || stringOf(option));
    if (text) return sampleOf(text, budget);
  }
  return isInput(value) ? FOREIGN : OWN;
}

function among(parts: readonly Value[], index: number, separator: string): Surroundings {
  const texts = (values: readonly Value[]): string[] => values.map((part) => sampleOf(part));
  return {
    before: [...texts(parts.slice(0, Math.max(0, index))), ""].join(separator),
    after: ["", ...texts(parts.slice(index + 1))].join(separator),
  };
}

function inTemplate(template: Value | undefined, position: number, name?: string): Surroundings {
  const text = template ? sampleOf(template) : OWN;
  const pieces = name && text.includes(`{${name}}`) ? text.split(`{${name}}`) : text.split(PLACEHOLDER);
  const cut = Math.max(0, position) + 1;
  return { before: pieces.slice(0, cut).join(OWN), after: pieces.slice(cut).join(OWN) };
}

const itemsOf = (list: Value | undefined): Value[] =>
  (list ? candidatesOf(list) : []).flatMap((candidate) => {
    if (candidate.kind === "tuple") return candidate.items;
    return candidate.kind === "object" ? candidate.items.map((item) => item.value) : [];
  });

function roundResult({ call }: ResultValue, inner: readonly Value[]): Surroundings | undefined {
  const { method, name, receiver, args, named } = call;
  const positionIn = (values: readonly Value[]): number => values.findIndex((value) => inner.includes(value));
  if (PATH_JOIN.test(name)) {
    const parts = method === "joinpath" && receiver ? [receiver, ...args] : args;
    return among(parts, positionIn(parts), "/");
  }
  if (method === "join") {
    const [list, separator] = call.site.file.language === "python" ? [args[0], receiver] : [receiver, args[0]];
    const items = itemsOf(list);
    return items.length > 0 ? among(items, positionIn(items), stringOf(separator) ?? ",") : undefined;
  }
  if (/^format(?:_map)?$/.test(method) && receiver && !inner.includes(receiver))
    return inTemplate(receiver, positionIn(args), [...(named ?? [])].find(([, value]) => inner.includes(value))?.[0]);
  // Swapping an address's own origin for another leaves only what came after it.
  if (method === "replace" && args[0] && args[1] && ORIGIN.test(labelOf(args[0])) && !inner.includes(args[1]))
    return { before: sampleOf(args[1]), after: "" };
  if (/^replace(?:All)?$/.test(method) && receiver && !inner.includes(receiver)) {
    const [before = OWN, ...after] = sampleOf(receiver).split(stringOf(args[0]) ?? PLACEHOLDER);
    return { before, after: after.join(OWN) };
  }
  return method === "stringify" || method === "dumps" ? { before: '"', after: '"' } : undefined;
}

function round(step: Value, inner: readonly Value[]): Surroundings | undefined {
  if (step.kind === "result") return roundResult(step, inner);
  if (step.kind !== "operation") return undefined;
  const { operator, operands } = step;
  const index = operands.indexOf(inner.at(-1) as Value);
  if (operator === "%" && index === 1) {
    return inTemplate(
      operands[0],
      itemsOf(operands[1]).findIndex((item) => inner.includes(item)),
    );
  }
  return among(operands, index, operator === "/" ? "/" : "");
}

/** What comes before and after the untrusted data in the value that the steps lead to. */
export function surroundingsOf({ steps }: Pick<Flow, "steps">): Surroundings {
  let before = "";
  let after = "";
  steps.forEach((step, index) => {
    const added = round(step, steps.slice(0, index));
    before = (added?.before ?? "") + before;
    after += added?.after ?? "";
  });
  return { before, after };
}

/** The quotation mark that is open at the end of `text`, or nothing. */
export function openQuote(text: string, marks: string): string | undefined {
  let open: string | undefined;
  for (const character of text.replace(/\\./g, "")) {
    if (character === open) open = undefined;
    else if (!open && marks.includes(character)) open = character;
  }
  return open;
}
