import type { Entry, Expr, Node } from "./form.js";

function ofEntries(entries: readonly Entry[]): Expr[] {
  const nodes: Expr[] = [];
  for (const { key, value } of entries) {
    if (key) nodes.push(key);
    nodes.push(value);
  }
  return nodes;
}

function present(nodes: readonly (Node | undefined)[]): Node[] {
  return nodes.filter((node) => node !== undefined);
}

/** A node's direct children, in source order. Annotations are left out. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "constant":
    case "pattern":
    case "name":
    case "import":
      return [];
    case "member":
      return [node.object, node.key];
    case "call":
      return [node.callee, ...ofEntries(node.args)];
    case "function":
      return [...present(node.params.map((param) => param.fallback)), ...node.body];
    case "class":
      return present([...node.bases, node.initializer, ...node.members.map((member) => member.value)]);
    case "table":
      return ofEntries(node.entries);
    case "operation":
      return node.operands;
    case "logical":
      return [node.left, node.right];
    case "conditional":
      return [node.test, node.then, node.otherwise];
    case "sequence":
      return [...node.body, node.value];
    case "assign":
      return [...node.targets, ...ofEntries(node.values)];
    case "evaluate":
      return [node.value];
    case "branch":
      return [node.test, ...node.then, ...node.otherwise];
    case "loop":
      return present([node.over, node.test, ...node.body]);
    case "block":
      return node.body;
    case "try":
      return [...node.body, ...node.handlers.flatMap((handler) => handler.body), ...node.finally];
    case "exit":
      return ofEntries(node.values);
  }
}

/** Visits `root` and all below it, parents first. Returning `false` skips a node's children. */
export function walk(root: Node, visit: (node: Node) => boolean | undefined): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node) === false) continue;
    const children = childrenOf(node);
    for (let index = children.length - 1; index >= 0; index--) pending.push(children[index] as Node);
  }
}
