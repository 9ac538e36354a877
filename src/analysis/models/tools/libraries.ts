import type { Call } from "../../flow/run.js";

/** What each agent library does with a tool's schema before it runs the tool. */

/** `code`: Zod, Pydantic and their like, and Python's hints. `all`: JSON Schema too. */
export type Enforces = "all" | "code" | "nothing";

const LIBRARIES: readonly (readonly [name: RegExp, enforces: Enforces])[] = [
  [/^(?:@langchain\/|langchain[./])/, "all"],
  [/^(?:mcp|fastmcp|strands|langchain\w*|langgraph|pydantic_ai|agents|crewai\w*|anthropic)\b/, "code"],
  [/^(?:autogen_\w+|agent_framework|agno|dspy|semantic_kernel)\b/, "code"],
  // In TypeScript it logs the failure and goes on. In Python it does not look.
  [/^(?:@llamaindex\/|llama_?index\b)/, "nothing"],
];

/** A TypeScript library that takes a schema as code is taken to apply it. Python's hints are only hints. */
export function enforcementBy({ name, site }: Call): Enforces {
  return (
    LIBRARIES.find(([library]) => library.test(name))?.[1] ?? (site.file.language === "python" ? "nothing" : "code")
  );
}
