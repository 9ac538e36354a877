import { operandsOf } from "../flow/derive.js";
import { libraryCalls } from "../flow/events.js";
import { alternativesOf, flowsInto } from "../flow/flows.js";
import { candidatesOf, contentsOf, stringOf } from "../flow/resolve.js";
import type { Call, Run } from "../flow/run.js";
import { partsOf } from "../flow/terms.js";
import { isInput, type Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { isRandom, sendsMessage, setsFrameworkKey, signingKeyOf } from "../models/credentials.js";
import { variableBehind } from "../models/environment.js";
import { queriesMadeBy } from "../models/stores/queries.js";
import { namesCredential, namesGrant, namesGrantCode } from "../names.js";
import type { Site } from "../source-file.js";

/** The credentials that a run makes, and the keys that it trusts. */

const MAX_PARTS = 300;

export interface Issued {
  /** The call that stores it. */
  readonly call: Call;
  /** Its table and column. */
  readonly field: string;
  /** The calls that its randomness comes from. */
  readonly sources: readonly Call[];
}

function allPartsOf(value: Value): Value[] {
  const parts = new Set([value]);
  for (const part of parts) {
    const items = part.kind === "object" ? part.items.map((item) => item.value) : [];
    for (const inner of parts.size < MAX_PARTS ? [...partsOf(part), ...items] : []) parts.add(inner);
  }
  return [...parts];
}

const randomnessIn = (value: Value): Call[] =>
  allPartsOf(value).flatMap((part) => (part.kind === "result" && isRandom(part.call) ? part.call : []));

/** The random values that a run stores, whole or as a digest, for a caller to present later. */
export const issuedIn = memoized((run: Run): Issued[] =>
  (libraryCalls(run).some(isRandom) ? libraryCalls(run) : []).flatMap((call) =>
    queriesMadeBy(call).flatMap(({ table, values }) =>
      [...values].flatMap(([name, value]) => {
        const isCredential = namesCredential(name) || (namesGrant(`${table} ${name}`) && namesGrantCode(name));
        const isMade = isCredential && value.kind !== "column" && value.kind !== "computed" && !isInput(value);
        const sources = isMade ? randomnessIn(value) : [];
        return sources.length > 0 ? { call, field: `${table}.${name}`, sources } : [];
      }),
    ),
  ),
);

const SITE_HEADER = /^(?:host|origin|referr?er|x-forwarded-host)$/i;

export interface PoisonedLink {
  /** The call that sends it. */
  readonly call: Call;
  readonly link: Site;
  readonly header: string;
}

function siteHeaderIn(value: Value, call: Call): string | undefined {
  if (!flowsInto(value, call).some(({ proofs }) => !proofs.has("allow-listed"))) return undefined;
  const names = allPartsOf(value).flatMap((part) => (part.kind === "constant" ? (stringOf(part) ?? []) : []));
  return names.find((name) => SITE_HEADER.test(name));
}

/** The links that a run mails with a new credential in them, to a site that a header of the request names. */
export function poisonedLinksIn(run: Run): PoisonedLink[] {
  const calls = run.entry && libraryCalls(run).some(isRandom) ? libraryCalls(run).filter(sendsMessage) : [];
  return calls.flatMap((call) =>
    operandsOf(call)
      .flatMap((operand) => [operand, ...contentsOf(operand).map(({ value }) => value)])
      .flatMap(allPartsOf)
      .flatMap((text) => {
        const pieces = text.kind === "operation" && /^(?:concat|\+)$/.test(text.operator) ? text.operands : [];
        const header = pieces.map((piece) => siteHeaderIn(piece, call)).find(Boolean);
        return header && text.site && randomnessIn(text).length > 0 ? { call, link: text.site, header } : [];
      })
      .slice(-1),
  );
}

export interface Fallback {
  /** The environment variable that it stands in for. */
  readonly variable: string;
  readonly site: Site;
}

const variableOf = (value: Value): string | undefined => stringOf(variableBehind(value));

/** What a key may be, through defaults and through its conversion to bytes. */
function formsOf(key: Value, call: Call, depth = 0): Value[] {
  const possible = alternativesOf(key, call.facts).flatMap(({ value }) => candidatesOf(value));
  return possible.flatMap((value) => {
    if (value.kind !== "result" || depth > 3) return [value];
    const { method, args, receiver } = value.call;
    if (variableOf(value)) return [value, ...args.slice(1, 2)];
    const isPython = value.call.site.file.language === "python";
    const text = /^(?:encode|from|bytes)$/.test(method)
      ? isPython && method === "encode"
        ? receiver
        : args[0]
      : undefined;
    return text ? formsOf(text, call, depth + 1) : [value, ...contentsOf(value).map((write) => write.value)];
  });
}

/** The text in the source that a call takes for its key where the environment gives none. */
export function fallbackKeyOf(call: Call): Fallback | undefined {
  const key = signingKeyOf(call) ?? (setsFrameworkKey(call) ? call.result : undefined);
  const forms = key ? formsOf(key, call) : [];
  const variables = forms.flatMap((form) => variableOf(form) ?? []);
  const site = forms.find((form) => form.kind === "constant" && typeof form.value === "string")?.site;
  const variable = variables.findLast((name) => site?.file.text.includes(name));
  // A file that names the variable again is taken to refuse to start without it.
  const isChecked = site?.file.text.split(
    new RegExp(`\\benv(?:iron)?\\W+(?:get\\W+)?${variable ?? ""}\\b|getenv\\W+${variable ?? ""}\\b`),
  ).length;
  return site && variable !== undefined && (isChecked ?? 0) <= 2 ? { variable, site } : undefined;
}
