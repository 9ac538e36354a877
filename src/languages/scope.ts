import type { Variable } from "./form.js";

/** Resolves names to variables while a front end lowers a file. */
export class Scopes {
  private readonly blocks: Map<string, Variable>[] = [new Map<string, Variable>()];
  private readonly slotCounts: number[] = [0];
  private readonly freeNames = new Map<string, Variable>();

  /** Nesting depth of the function being lowered. */
  get depth(): number {
    return this.slotCounts.length - 1;
  }

  block<T>(lower: () => T): T {
    this.blocks.push(new Map());
    const lowered = lower();
    this.blocks.pop();
    return lowered;
  }

  function<T>(lower: () => T): T {
    this.slotCounts.push(0);
    const lowered = this.block(lower);
    this.slotCounts.pop();
    return lowered;
  }

  declare(name: string): Variable {
    const variable = this.temporary(name);
    this.blocks.at(-1)?.set(name, variable);
    return variable;
  }

  /** The variable of that name in the innermost block, declared now if it is not there yet. */
  declareOnce(name: string): Variable {
    return this.blocks.at(-1)?.get(name) ?? this.declare(name);
  }

  /** A variable that no source text can name. */
  temporary(name = ""): Variable {
    return this.allocate(name, this.depth, false);
  }

  lookup(name: string): Variable {
    for (let index = this.blocks.length - 1; index >= 0; index--) {
      const variable = this.blocks[index]?.get(name);
      if (variable) return variable;
    }
    let free = this.freeNames.get(name);
    if (!free) this.freeNames.set(name, (free = this.allocate(name, 0, true)));
    return free;
  }

  /** Looks up the target of an assignment that is not its declaration. */
  reassign(name: string): Variable {
    const variable = this.lookup(name);
    variable.reassigned = true;
    if (variable.depth !== this.depth) variable.shared = true;
    return variable;
  }

  private allocate(name: string, depth: number, free: boolean): Variable {
    const slot = this.slotCounts[depth] ?? 0;
    this.slotCounts[depth] = slot + 1;
    return { name, depth, slot, free, reassigned: false, shared: false };
  }
}
