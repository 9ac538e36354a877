import { stringOf } from "../../flow/resolve.js";
import type { Store } from "../../flow/run.js";
import { contains, type Site } from "../../source-file.js";
import type { Formula } from "../formula.js";
import { ownTerm } from "../terms.js";
import type { Draft } from "./draft.js";
import { made } from "./exact-terms.js";
import type { Exact, Use } from "./row.js";
import type { Note } from "./run-alone.js";
import { byOf, isCall, partsOf, tipOf } from "./spelling.js";

/** The safeguards that are spelled in a value itself, as a flag or in a text. */
export function usesWrittenIn(term: Exact, step: Site, depth = 3): Use[] {
  if (isCall(term)) return [];
  const inner =
    depth > 0 && byOf(term) !== "at" ? partsOf(term).flatMap((part) => usesWrittenIn(part, step, depth - 1)) : [];
  const own = (term.uses ?? []).filter(({ safeguard }) => safeguard.written !== "call");
  // A function or a library is used where it is named, not where it is defined.
  return [...own.map((use) => (term.kind === "own" ? { ...use, site: step } : use)), ...inner];
}

export function readBinding(row: Draft, note: Note & { kind: "bind" }, when: Formula): void {
  const { variable, value, isOuter } = note;
  const term = row.exact.of(value);
  const name = value.kind === "function" ? tipOf(term) : (row.plan.oldNames.get(variable) ?? variable.name);
  if (isOuter) {
    const fields = new Map([
      ["receiver", ownTerm(name)],
      [name, term],
    ]);
    row.add(note, when, { kind: "store", name, fields, weight: "acts" });
    return;
  }
  const members = value.kind === "object" && value.class ? [...(term.fields ?? [])] : [];
  const bound =
    members.length > 0 ? members.map(([key, held]) => [`${name}.${key}`, held] as const) : [[name, term] as const];
  for (const [key, held] of name ? bound : []) {
    const site = members.length > 0 ? (held.site ?? note.site) : note.site;
    row.add({ ...note, site }, when, {
      kind: "bind",
      name: key,
      fields: new Map([[key, held]]),
      weight: "none",
      uses: value.kind === "function" || members.length > 0 ? [] : usesWrittenIn(held, site),
    });
  }
}

export function readStore(row: Draft, store: Store, when: Formula): void {
  const { object, key, value, site } = store;
  // A variable's own note says more, and so does the call that a library's model made this for.
  if ((object.kind === "object" && object.label === "") || site === row.lastCall?.site) return;
  const [owner, term] = [row.exact.of(object), row.exact.of(value)];
  const name = stringOf(key) ?? tipOf(owner);
  const place = { ...made("at", [owner, row.exact.of(key)]), site };
  const isDefinition = value.kind === "function" && value.form.name !== "" && contains(site, value.site);
  const fields = new Map([...(isDefinition ? [] : [["receiver", place] as const]), [name, term]]);
  row.add(store, row.filtered(when, [object, value]), {
    kind: isDefinition ? "bind" : "store",
    name,
    fields,
    weight: isDefinition ? "none" : "acts",
    uses: isDefinition ? [] : usesWrittenIn(term, site),
  });
}
