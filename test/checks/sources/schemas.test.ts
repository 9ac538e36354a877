import { describe, expect, it } from "vitest";
import { reached } from "./probe.js";

const ZOD = 'import { z } from "zod";\nimport * as v from "valibot";\n';
const PYDANTIC = `from enum import Enum
from typing import Annotated, Any, Literal, Optional
from uuid import UUID
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field, field_validator
mcp = FastMCP("s")
class Mode(str, Enum):
    FAST = "fast"
Name = Annotated[str, Field(pattern=r"^\\w+$")]
class Query(BaseModel):
    text: str
    table: str = Field(pattern=r"^\\w+$")
    mode: str
    @field_validator("mode")
    @classmethod
    def known(cls, mode):
        if mode not in ("a", "b"):
            raise ValueError("unknown")
        return mode
`;

describe("Zod and Valibot", () => {
  it.each([
    ["z.string()", "raw"],
    ["z.string().url()", "matches"],
    ["z.any()", "raw"],
    ["z.union([z.string(), z.number()])", "raw"],
    ["z.coerce.number().int().optional().default(1).describe('n')", "number"],
    ["z.enum(['a', 'b'])", "allow-listed"],
    ["z.boolean()", "allow-listed"],
    ["z.literal('a').or(z.literal('b'))", "allow-listed"],
    ["z.string().trim().regex(/^\\w+$/)", "matches"],
    ["z.string().length(36).uuid()", "matches"],
    ["z.string().max(10)", "length-bound"],
    ["z.string().refine((text) => ['a', 'b'].includes(text))", "allow-listed"],
    ["z.string().refine((text) => text !== '')", "raw"],
    ["v.optional(v.pipe(v.string(), v.regex(/^\\w+$/)))", "matches"],
    ["v.picklist(['a'])", "allow-listed"],
  ])("%s proves %s", async (schema, fact) => {
    const code = `server.tool("a", { value: ${schema} }, ({ value }) => sink(value));`;
    expect(await reached({ "main.ts": ZOD + code })).toEqual([fact]);
  });

  it("reaches into lists, nested objects and extensions from another file", async () => {
    const schemas = `${ZOD}export const Base = z.object({ ids: z.array(z.number()), text: z.string() });`;
    const code = `import { Base } from "./schemas.js";
      server.tool("a", { ...Base.extend({ page: z.object({ size: z.number() }) }).shape }, (args) => {
        sink(args.ids.join()); sink(args.page.size); sink(args.text); });`;
    expect(await reached({ "schemas.ts": schemas, "main.ts": ZOD + code })).toEqual(["number", "number", "raw"]);
  });

  it.each([
    ["sink(schema.parse(args).n)", "number"],
    ["sink(schema.parse(args ?? {}).n)", "number"],
    ["schema.parse(args); sink(args.n)", "number"],
    ["sink(schema.parse(args).other)", "raw"],
    ["try { schema.parse(args); } catch {} sink(args.n)", "raw"],
    ["const parsed = schema.safeParse(args); if (!parsed.success) return; sink(parsed.data.n)", "number"],
    ["if (schema.safeParse(args).success) sink(args.n)", "number"],
    ["schema.safeParse(args); sink(args.n)", "raw"],
    ["sink(v.parse(v.object({ n: v.number() }), args).n)", "number"],
  ])("after `%s` it is %s", async (body, fact) => {
    const code = `const schema = z.object({ n: z.number() });
      server.setRequestHandler("tools/call", ({ params: { arguments: args } }) => { ${body}; });`;
    expect(await reached({ "main.ts": ZOD + code })).toEqual([fact]);
  });
});

describe("Pydantic", () => {
  it.each([
    ["value", "raw"],
    ["value: str", "raw"],
    ["value: Any", "raw"],
    ["value: int | str", "raw"],
    ["value: int | None = None", "number"],
    ["value: Optional[float] = 1", "number"],
    ["value: bool", "allow-listed"],
    ['value: Literal["a"]', "allow-listed"],
    ['value: Annotated[Literal["a", "b"] | None, Field(description="d")]', "allow-listed"],
    ["value: Mode", "allow-listed"],
    ["value: Name", "matches"],
    ["value: UUID", "matches"],
    ["value: str = Field(max_length=9)", "length-bound"],
  ])("`%s` proves %s", async (parameter, fact) => {
    expect(await reached({ "main.py": `${PYDANTIC}@mcp.tool()\ndef a(${parameter}):\n    sink(value)` })).toEqual([
      fact,
    ]);
  });

  it.each([
    ["query: Query", "pass"],
    ["args: dict", "query = Query(**args)"],
    ["args: dict", "query = Query.model_validate(args)"],
    ["a: str, b: str, c: str", "query = Query(text=a, table=b, mode=c)"],
  ])("holds a model's fields to their limits: `%s`, `%s`", async (parameters, statement) => {
    const body = [statement, "sink(query.text)", "sink(query.table)", "sink(query.mode)"].join("\n    ");
    const code = `${PYDANTIC}@mcp.tool()\ndef a(${parameters}):\n    ${body}`;
    expect(await reached({ "main.py": code })).toEqual(["raw", "matches", "allow-listed"]);
  });

  it("reaches a list's items", async () => {
    const code = `${PYDANTIC}@mcp.tool()\ndef a(ids: list[int]):\n    for one in ids:\n        sink(one)`;
    expect(await reached({ "main.py": code })).toEqual(["number"]);
  });
});

describe("a repository's own models", () => {
  const models = { sinks: [], sources: [{ function: "Desk.ticket" }], validators: [{ function: "vet", argument: 2 }] };

  it.each([
    ["sink(Desk.ticket(1).title)", "raw"],
    ["sink(Other.ticket(1).title)", "none"],
    ["vet(b, a); sink(a)", "allow-listed"],
    ["vet(a, b); sink(a)", "raw"],
    ["if (vet(b, a)) sink(a)", "allow-listed"],
    ["if (!vet(b, a)) sink(a)", "raw"],
  ])("`%s` gives %s", async (body, fact) => {
    expect(await reached({ "main.ts": `server.tool("a", ({ a, b }) => { ${body}; });` }, { models })).toEqual([fact]);
  });
});
