import type { MappedEntry } from "../../analysis/index.js";
import type { FunctionExpr } from "../../languages/form.js";
import { Code } from "../../review/code.js";
import { inserting, patchOf, type Patch, type Strategy } from "../patch.js";
import { modestPeers } from "./peers.js";

/** Gives a route the middleware, decorator or dependency that its peers have. */

const saying = (text: string, { label }: MappedEntry): string => `Add \`${text}\`, as \`${label}\` has it.`;

function* middleware(code: Code, entry: MappedEntry, theirs: Code, peer: MappedEntry): Generator<Patch> {
  const [own, other] = [code.callAt(entry.site)?.args, theirs.callAt(peer.site)?.args];
  const steps = other?.slice(1, -1).map(({ value }) => theirs.textOf(value)) ?? [];
  const present = own?.map(({ value }) => code.textOf(value)) ?? [];
  for (const step of steps.filter((each) => !present.includes(each))) {
    // It goes after those that precede it in the peer, and before anything else that handles the request.
    const before = own?.slice(1).find(({ value }) => !steps.slice(0, steps.indexOf(step)).includes(code.textOf(value)));
    const gap = before && /\n\s*$/.exec(code.textOf({ start: entry.site.start, end: before.value.start }))?.[0];
    if (before) yield patchOf(code.file, [inserting(before.value.start, `${step},${gap ?? " "}`)], saying(step, peer));
  }
}

/** The decorators between a route's own and its function, each on one line. */
function decoratorsOf(code: Code, entry: MappedEntry, form: FunctionExpr): { lines: string[]; end: number } {
  const start = code.linesOf(entry.site).end;
  const lines = /^(?:[ \t]*@.*\n)*(?=[ \t]*(?:async )?def )/.exec(code.textOf({ start, end: form.end }))?.[0];
  return {
    lines:
      lines
        ?.split("\n")
        .map((line) => line.trim())
        .filter(Boolean) ?? [],
    end: lines === undefined ? -1 : start + lines.length,
  };
}

function* inPython(code: Code, entry: MappedEntry, theirs: Code, peer: MappedEntry): Generator<Patch> {
  const [own, other] = [code.functionAt(entry.handler), theirs.functionAt(peer.handler)];
  if (!own || !other) return;
  const { lines, end } = decoratorsOf(code, entry, own);
  for (const line of end < 0 ? [] : decoratorsOf(theirs, peer, other).lines.filter((each) => !lines.includes(each)))
    yield patchOf(code.file, [inserting(end, `${code.indentAt(entry.site)}${line}\n`)], saying(line, peer));
  const opening = /\bdef \w+\(/.exec(code.textOf(own));
  for (const param of other.params) {
    const text = theirs.textOf(param);
    const isTaken = own.params.some(({ variable }) => variable.name === param.variable.name);
    if (!opening || isTaken || !/Depends|Security|^\w+: *[A-Z]\w*$/.test(text)) continue;
    const after = own.params.findLast(({ fallback, rest }) => !rest && (param.fallback ?? !fallback));
    const edit = after
      ? inserting(after.end, `, ${text}`)
      : inserting(own.start + opening.index + opening[0].length, own.params.length > 0 ? `${text}, ` : text);
    yield patchOf(code.file, [edit], saying(text, peer));
  }
}

export const peerMiddleware: Strategy = function* (subject) {
  const { program, candidate } = subject;
  const entry = candidate.report.entries?.[0];
  const code = entry && Code.of(program, entry.site.file.path);
  if (!entry || !code) return;
  for (const { entry: peer } of modestPeers(subject)) {
    const theirs = Code.of(program, peer.site.file.path);
    if (theirs?.isPython === code.isPython) yield* (code.isPython ? inPython : middleware)(code, entry, theirs, peer);
  }
};
