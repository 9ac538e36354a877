import { candidatesOf } from "../analysis/flow/resolve.js";
import type { Call } from "../analysis/flow/run.js";
import { termsOf } from "../analysis/flow/terms.js";
import type { Value } from "../analysis/flow/values.js";
import { encloses, stringIn, type Code } from "../review/code.js";
import type { Pasted } from "./pasted-text.js";

/** What is pasted into a command or a query may be a piece of its syntax, and then cannot be passed as a value. */

const lastName = (dotted: string): string | undefined => /\w*$/.exec(dotted)?.[0];

const ESCAPES = /quote|escape|stringify|dumps|repr/i;

/** The program's own texts that can end up in the values: in this run, or from the file's other calls of the function. */
function textsIn(code: Code, pasted: Pasted, terms: readonly Value[]): string[] {
  const isOwnText = ({ site }: Value): boolean =>
    site?.file === code.file &&
    encloses(pasted.node, site) &&
    !pasted.pieces.some((piece) => typeof piece !== "string" && encloses(piece, site));
  const inRun = terms.flatMap((term) =>
    term.kind === "constant" && typeof term.value === "string" && !isOwnText(term) ? term.value : [],
  );
  const form = code.functionAround(pasted.node);
  const pastedParams = form.params.flatMap(({ variable }, index) =>
    code.namesIn(pasted.node).some((name) => name.variable === variable) ? index : [],
  );
  const calls = code.nodes.filter(
    (node) => node.kind === "call" && form.name !== "" && lastName(code.textOf(node.callee)) === lastName(form.name),
  );
  const given = calls.flatMap((call) =>
    pastedParams.map((index) => (call.kind === "call" ? call.args[index]?.value : undefined)),
  );
  return [
    ...inRun,
    ...given.flatMap((value) =>
      value ? code.nodes.flatMap((node) => (encloses(value, node) ? (stringIn(node) ?? []) : [])) : [],
    ),
  ];
}

/** Whether a value may be escaped already or, where `isBare` says that no quotes surround one, be more or less than a word. */
export function holdsSyntax(code: Code, pasted: Pasted, { args: [text] }: Call, isBare: boolean): boolean {
  const terms = (text ? termsOf(text) : []).flatMap((term) => (term.kind === "member" ? candidatesOf(term) : term));
  return (
    terms.some((term) => term.kind === "result" && ESCAPES.test(term.call.method)) ||
    textsIn(code, pasted, terms).some((each) => /["'\\]/.test(each) || (isBare && /\s|^-|^$/.test(each)))
  );
}
