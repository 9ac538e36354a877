const WIDTH = 4;
const ABSENT = -1;

/** A map from three natural numbers to a fourth. Keys of text for a `Map` would take most of a diagram's time and memory. */
export class Triples {
  private slots = new Int32Array(16 * WIDTH).fill(ABSENT);
  private size = 0;

  get(a: number, b: number, c: number): number | undefined {
    const value = this.slots[this.find(a, b, c) + 3];
    return value === ABSENT ? undefined : value;
  }

  /** The key must be new. */
  add(a: number, b: number, c: number, value: number): number {
    if (++this.size * WIDTH * 2 > this.slots.length) this.grow();
    this.put(a, b, c, value);
    return value;
  }

  private put(a: number, b: number, c: number, value: number): void {
    const { slots } = this;
    const at = this.find(a, b, c);
    slots[at] = a;
    slots[at + 1] = b;
    slots[at + 2] = c;
    slots[at + 3] = value;
  }

  private find(a: number, b: number, c: number): number {
    const { slots } = this;
    const hash = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b) ^ Math.imul(c, 0xc2b2ae35);
    const mask = slots.length - WIDTH;
    let at = (hash ^ (hash >>> 15)) & mask;
    while (slots[at] !== ABSENT && (slots[at] !== a || slots[at + 1] !== b || slots[at + 2] !== c))
      at = (at + WIDTH) & mask;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2).fill(ABSENT);
    for (let at = 0; at < old.length; at += WIDTH)
      if (old[at] !== ABSENT)
        this.put(old[at] as number, old[at + 1] as number, old[at + 2] as number, old[at + 3] as number);
  }
}
