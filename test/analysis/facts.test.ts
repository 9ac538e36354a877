import fc from "fast-check";
import { expect, it } from "vitest";
import { extendsFacts, joinFacts, listFacts, noFacts, withFact } from "../../src/analysis/flow/facts.js";

it("finds what two paths share, however long they are", () => {
  const length = fc.nat(300);
  const grow = (facts, count, name) =>
    Array.from({ length: count }).reduce((list, _, index) => withFact(list, { name: `${name}${index}` }), facts);
  fc.assert(
    fc.property(length, length, length, (shared, left, right) => {
      const tail = grow(noFacts(), shared, "t");
      const [first, second] = [grow(tail, left, "l"), grow(tail, right, "r")];
      expect(listFacts(joinFacts([first, second]))).toEqual(listFacts(tail));
      expect(extendsFacts(first, tail)).toBe(true);
      expect(extendsFacts(first, second)).toBe(right === 0);
      expect(extendsFacts(first, noFacts())).toBe(false);
    }),
    { seed: 1 },
  );
});
