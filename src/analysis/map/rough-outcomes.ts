import type { Outcome } from "./diagram.js";
import type { Atom, Formula } from "./formula.js";

/** Sets of outcomes, two bits a test. */
interface Bits {
  readonly needed: bigint;
  readonly mentioned: bigint;
}

const MET: Bits = { needed: 0n, mentioned: 0n };
const UNMET: Bits = { needed: -1n, mentioned: 0n };

/**
 * Reads guards from how a formula is written, where its diagram would be too large. What it calls required is required,
 * but it can miss that a test is, or that one makes no difference.
 */
export class RoughOutcomes {
  private readonly places = new Map<string, number>();
  private readonly atoms: Atom[] = [];
  private readonly known = [new Map<Formula, Bits>(), new Map<Formula, Bits>()] as const;

  of(formula: Formula): Outcome[] {
    const { needed, mentioned } = this.bitsOf(formula, true);
    // Each operation on a long number copies it.
    const [needs, mentions] = [needed, mentioned].map((bits) =>
      BigInt.asUintN(2 * this.atoms.length, bits).toString(4),
    ) as [string, string];
    const outcomes: Outcome[] = [];
    for (let place = 0; place < mentions.length; place++) {
      const [need, mention] = [Number(needs[needs.length - 1 - place] ?? 0), Number(mentions.at(-1 - place))];
      if (mention !== 0)
        outcomes.push({ atom: this.atoms[place] as Atom, holds: ((need || mention) & 1) !== 0, required: need !== 0 });
    }
    return outcomes;
  }

  private bitsOf(formula: Formula, holds: boolean): Bits {
    if (typeof formula === "boolean") return formula === holds ? MET : UNMET;
    if (formula.kind === "not") return this.bitsOf(formula.of, !holds);
    if (formula.kind === "atom") {
      const place = this.places.get(formula.key) ?? this.atoms.push(formula) - 1;
      this.places.set(formula.key, place);
      const bit = 1n << BigInt(2 * place + (holds ? 0 : 1));
      return { needed: bit, mentioned: bit };
    }
    const known = this.known[holds ? 1 : 0];
    const needsAll = (formula.kind === "and") === holds;
    const bits =
      known.get(formula) ??
      formula.parts
        .map((part) => this.bitsOf(part, holds))
        .reduce((a, b) => ({
          needed: needsAll ? a.needed | b.needed : a.needed & b.needed,
          mentioned: a.mentioned | b.mentioned,
        }));
    known.set(formula, bits);
    return bits;
  }
}
