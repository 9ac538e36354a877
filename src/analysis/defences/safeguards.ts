import type { Vocabulary } from "../../settings/settings.js";
import { isQuestion } from "./roles.js";
import { SAFEGUARDS } from "./safeguard-table.js";
import type { Topic } from "./weakening.js";
import { isListed, means, phraseOf, type Concept } from "./vocabulary.js";

/** A call, flag or text that protects by being there. */
export interface Safeguard {
  readonly topic: Topic;
  /** Completes "this was …". */
  readonly effect: string;
  readonly written: "call" | "text" | "any";
  readonly pattern?: RegExp;
  /** Finds it anywhere in a longer text, such as a query. */
  readonly inText?: RegExp;
  readonly concept?: Concept;
  /** A step of its own, not something that a value goes through. */
  readonly step?: boolean;
  /** It protects the code in its block or callback. */
  readonly surrounds?: boolean;
  /** It matters only to a value that is handed to one of these. */
  readonly into?: RegExp;
  /** It is lost only if one of these stands in its place, or still runs without it. */
  readonly instead?: RegExp;
  /** It matters only to a value that is tested. */
  readonly forTests?: boolean;
  /** It must come before these. */
  readonly before?: RegExp;
}

/** A longer text is not a name. */
const MAX_NAME_LENGTH = 60;
const byName = new Map<string, readonly Safeguard[]>();
const MAX_REMEMBERED = 50_000;

/** `name` is a callee with its receiver, a name or member, or a short text. */
export function safeguardsNamed(
  name: string,
  written: "call" | "text" | "name",
  names: Vocabulary,
): readonly Safeguard[] {
  const inText = written === "text" ? SAFEGUARDS.filter((safeguard) => safeguard.inText?.test(name)) : [];
  if (inText.length > 0 || (written === "text" && name.length > MAX_NAME_LENGTH)) return inText;
  const key = `${written} ${name}`;
  let usual = byName.get(key);
  if (!usual) {
    // A message can say "with write access", but only a name stands for a gate.
    const isProse = written === "text" && /\s/.test(name);
    // A record's `transaction` field opens none.
    const isField = written !== "call" && /\btransaction$/.test(phraseOf(name)) && !/^(?:begin|start)/i.test(name);
    usual = SAFEGUARDS.filter(
      ({ topic, written: place, pattern, concept, step }) =>
        !isField &&
        !(step && isQuestion(name)) &&
        !(concept && /\.(?:append|push|add|get)$/.test(name)) &&
        !(isProse && topic === "gate") &&
        (place === "any" || place === written) &&
        (concept ? means(name, concept, {}) : pattern?.test(phraseOf(name))),
    );
    if (byName.size >= MAX_REMEMBERED) byName.clear();
    byName.set(key, usual);
  }
  return written === "call"
    ? [...usual, ...SAFEGUARDS.filter(({ concept }) => concept && isListed(name, names[concept]))]
    : usual;
}
