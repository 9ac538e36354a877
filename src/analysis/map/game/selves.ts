import type { Facts } from "../../flow/facts.js";
import type { Frame } from "../../flow/machine.js";
import { candidatesOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { ANY_ELEMENT, CALLER, isInput, type FunctionValue, type Value } from "../../flow/values.js";
import { HEALTH, INSTANCE_MEMBER, isCallerValue, MOVEMENT } from "../../models/roblox/platform.js";
import { namesPlayer } from "../../names.js";

/** What a run's values are, where only their use shows it. */

const MAX_PARTS = 16;
const MAX_FACTS = 40;

const isLoopKey = (key: Value): boolean => key === ANY_ELEMENT || (key.kind === "external" && key.name === "?index");
const isLeftOver = (value: Value): boolean =>
  value.marks === 0 &&
  (value.kind === "external" ? value.name.startsWith("?") : value.kind === "member" && value.key === ANY_ELEMENT);

export class Selves {
  /** The client's values that are treated as instances. Their members are the server's, and not the client's. */
  readonly instances = new Set<Value>();
  /** The tables of a closure that was made for the caller. */
  readonly tables = new Set<Value>();
  /** The rows that a search found by the caller, and the comparisons that found them. */
  readonly rows = new Set<Value>();
  readonly searches = new Set<Value>();
  private readonly players = new Set<Value>();
  private isInOwnClosure = false;

  constructor(private readonly run: Run) {
    if (!run.entry) return;
    this.noteRefusal();
    for (const event of run.events) {
      if (event.kind === "call") this.noteCall(event);
      else if (event.kind === "store") this.noteProperty(event.object, stringOf(event.key) ?? "");
    }
  }

  isCaller(value: Value): boolean {
    return (
      this.players.has(value) ||
      (this.isInOwnClosure && value.kind === "external" && isLeftOver(value) && namesPlayer(value.name))
    );
  }

  /** A listener that is set up for one player, and refuses all others, knows that player as its caller. */
  private noteRefusal(): void {
    const first = this.run.events.find((event) => event.kind === "test");
    const parts = new Set<Value>(first?.kind === "test" ? [first.value] : []);
    for (const part of parts) {
      if (part.kind === "choice" && parts.size < MAX_PARTS) for (const { value } of part.options) parts.add(value);
      const sides = part.kind === "operation" && /^[!=]=$/.test(part.operator) ? part.operands : [];
      if (sides.some(({ kind, marks }) => kind === "external" && marks & CALLER))
        for (const side of sides.filter(isLeftOver)) this.players.add(side);
    }
    if (this.players.size > 0 && this.run.handler) this.noteClosure(this.run.handler);
  }

  private noteClosure(closure: FunctionValue): void {
    let frame: Frame | undefined = closure.frame;
    for (; frame?.run.kind === "function" && frame.form.depth > 0; frame = frame.closure?.frame) {
      this.isInOwnClosure = true;
      for (const held of [...frame.slots, frame.shared])
        if (held?.kind === "object" && held.run === frame.run) this.tables.add(held);
    }
  }

  private noteProperty(object: Value, name: string): void {
    let root = object;
    while (root.kind === "member" && isInput(root)) root = root.object;
    const isProperty = /^(?:Value|Anchored|Parent)$/.test(name) || HEALTH.test(name) || MOVEMENT.test(name);
    if (isProperty && root.kind === "input")
      this.instances.add(object.kind === "member" && name !== "Value" ? object : root);
  }

  private noteCall(call: Call): void {
    const { targets, receiver, method, callee, result } = call;
    const isOfEngine =
      INSTANCE_MEMBER.test(method) ||
      /^(?:TakeDamage|MoveTo|SetPrimaryPartCFrame|ClearAllChildren|BreakJoints)$/.test(method);
    if (targets.length === 0 && receiver && isInput(receiver) && isOfEngine) this.instances.add(receiver);
    if (call.name.endsWith("Debris.AddItem") && call.args[0]?.kind === "input") this.instances.add(call.args[0]);
    if (callee.marks & CALLER && callee.kind !== "function")
      for (const target of targets) if (target.kind === "function") this.noteClosure(target);
    const isAsked = method === "find" || (targets.length > 0 && call.args.some(isCallerValue));
    const isSearch =
      isAsked && this.run.events.slice(call.index, call.index + MAX_PARTS).some(({ loop }) => loop !== call.loop);
    for (const { value, facts } of isSearch && result?.kind === "choice" && result.size <= MAX_PARTS
      ? result.options
      : [])
      if (!candidatesOf(value).some(({ kind }) => kind === "operation") && value.kind !== "constant")
        this.noteSearch(facts, call.facts);
  }

  private noteSearch(from: Facts | undefined, until: Facts): void {
    if (!from || from.size > until.size + MAX_FACTS) return;
    for (let node: Facts | undefined = from; node && node.size > until.size; node = node.rest) {
      const { name, subject } = node.fact;
      if (subject?.kind !== "operation" || subject.operator !== { true: "==", false: "!=" }[name]) continue;
      let row = subject.operands.some(isCallerValue) ? subject.operands.find(({ marks }) => marks === 0) : undefined;
      while (row && !(row.kind === "member" && isLoopKey(row.key)))
        row = row.kind === "member" ? row.object : row.kind === "choice" ? row.options[0]?.value : undefined;
      if (!row) continue;
      this.rows.add(row);
      this.searches.add(subject);
    }
  }
}
