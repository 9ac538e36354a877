import {
  APPROVED_STATE,
  candidatesOf,
  isListed,
  labelOf,
  ownSources,
  phraseOf,
  STATE_COLUMN,
  stringOf,
  writtenTo,
  type Access,
  type Program,
  type Value,
} from "../../src/analysis/index.js";
import type { Settings } from "../rule.js";

/** The words that a value may be: its text, or the name of the enumeration's member. */
export function wordsOf(value: Value): string[] {
  return candidatesOf(value).flatMap(
    (candidate) =>
      (stringOf(candidate) ?? /\.([A-Z]\w*)(?:\.value)?$/.exec(labelOf(candidate))?.[1])?.toLowerCase() ?? [],
  );
}

export function isApprovedState(word: string, { names }: Settings): boolean {
  return APPROVED_STATE.test(phraseOf(word)) || isListed(word, names.approved);
}

export function stateWrittenBy(access: Access): Value | undefined {
  return writtenTo(access, (column) => STATE_COLUMN.test(phraseOf(column)));
}

export function approves(access: Access, settings: Settings): boolean {
  const state = stateWrittenBy(access);
  return state !== undefined && wordsOf(state).some((word) => isApprovedState(word, settings));
}

/** The tables that hold approvals. Others have a `status` too, which is nobody's to guard. */
export function approvalTables(program: Program): Set<string> {
  const statements = /\b(?:update|into|create table(?: if not exists)?)\s+"?(\w+)(?=[^;`]{0,1500}?approv)/gi;
  return new Set(
    program.once(ownSources).flatMap(({ text }) => [...text.matchAll(statements)].map(([, table = ""]) => table)),
  );
}
