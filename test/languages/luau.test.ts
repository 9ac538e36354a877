import fc from "fast-check";
import luaparse from "luaparse";
import { describe, expect, it } from "vitest";
import { lowerLuau } from "../../src/languages/luau/lower.js";
import { parseLuau } from "../../src/languages/luau/parser.js";
import { ParseError } from "../../src/languages/parse-error.js";
import { errorLine, mutationsOf } from "../support/parsing.js";

const name = fc.constantFrom("a", "b", "value", "type", "continue", "export", "_G");
const joined = (part: fc.Arbitrary<string>, separator: string, minLength = 0) =>
  fc.array(part, { minLength, maxLength: 3 }).map((parts) => parts.join(separator));
const form = (parts: TemplateStringsArray, ...holes: fc.Arbitrary<string>[]) =>
  fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));

const { block } = fc.letrec<Record<"atom" | "prefix" | "expression" | "statement" | "block", string>>((tie) => {
  const [expression, prefix, body] = [tie("expression"), tie("prefix"), tie("block")];
  const small = { maxDepth: 3, depthIdentifier: "lua" };
  const operator = fc.constantFrom(..."+ - * / % ^ .. == ~= < <= > >= and or".split(" "));
  const field = fc.oneof(expression, form`${name} = ${expression}`, form`[ ${expression} ] = ${expression}`);
  return {
    atom: fc.oneof(
      name,
      fc.constantFrom("nil", "true", "12", "0xFF", "1.5e3", ".5", "'a\\n\\65'", '"q\\""', "[==[\n]]x]==]"),
    ),
    prefix: fc.oneof(
      small,
      name,
      form`${prefix}.${name}`,
      form`${prefix}[ ${expression} ]`,
      form`${prefix}:${name}(${joined(expression, ", ")})`,
      form`${prefix} "s"`,
      form`${prefix} {}`,
    ),
    expression: fc.oneof(
      small,
      tie("atom"),
      prefix,
      form`${expression} ${operator} ${expression}`,
      form`${fc.constantFrom("not", "-", "#")} ${expression}`,
      form`(${expression})`,
      form`{${joined(field, "; ")}}`,
      form`function(${joined(name, ", ")}) ${body} end`,
    ),
    statement: fc.oneof(
      small,
      form`local ${joined(name, ", ", 1)} = ${joined(expression, ", ", 1)}`,
      form`${name}, ${prefix}.x = ${expression} -- comment\n`,
      form`${prefix}(${expression}) --[[ long\n]]`,
      form`if ${expression} then ${body} elseif ${expression} then ${body} else ${body} end`,
      form`while ${expression} do ${body} break end`,
      form`repeat ${body} until ${expression}`,
      form`for ${name} = ${expression}, ${expression} do ${body} end`,
      form`for ${name}, v in ${expression} do ${body} end`,
      form`function ${name}.b:c(${name}, ...) ${body} return ... end`,
      form`local function ${name}() do ${body} end end`,
    ),
    block: joined(tie("statement"), "; "),
  };
});

const shape = (body: unknown) =>
  JSON.parse(JSON.stringify(body, (key, value) => (key === "range" ? undefined : value)));

const LUAU = [
  "local a: { [string]: number, read b: string? } = {} :: any",
  "export type Map<K, V = string, R... = ...any> = { [K]: (V, R...) -> (...V) } & typeof(f(1))",
  "type Either =\n | 'a'\n | <T>(name: T) -> ()",
  "local function f<T, U...>(a: T, ...: U...): (T, U...) return a, ... end",
  "local nested: A<B<C>>= 1",
  "a += 1 a.b ..= 'x' a[1] //= 2",
  "for i: number, v in t do if v then continue end end",
  "local x = if a then 1 elseif b then 2 else 3",
  "print(`a {b} \\{ {`{ ({ 1 })[1] }`} \\u{41}`)",
  "@native @[deprecated { use = 'g' }] local function f() end",
  "type function Pick(t) return types.singleton(t) end",
  "const limit = 1_000 + 0b11 const function g() end",
  "local made = create<<string>>(1) + object:method<<T>>()",
  "local s = 'a\\z\n   b'",
  "declare class Part extends Instance\n Size: Vector3\n function Resize(self, by: number): boolean\nend\ndeclare game: Game",
];

describe("the Luau parser", () => {
  it("builds the tree that luaparse builds", () => {
    const agrees = fc.property(block, (source) => {
      expect(shape(parseLuau(source).body)).toEqual(
        shape(luaparse.parse(source, { luaVersion: "5.2", encodingMode: "pseudo-latin1" }).body),
      );
    });
    fc.assert(agrees, { seed: 1, numRuns: 300 });
  });

  it.each(LUAU)("reads %s", (source) => {
    expect(lowerLuau(`${source}\nreturn 1`, "a.luau").main.body.at(-1)).toMatchObject({ kind: "exit", how: "return" });
  });

  it("leaves standard Lua that Luau rejects to luaparse", () => {
    const source = "local mask <const> = 1 << 4 | ~0\ngoto done\n::done::";
    expect(lowerLuau(source, "a.lua").main.body).toHaveLength(1);
    expect(() => lowerLuau(source, "a.luau")).toThrow(ParseError);
  });

  it.each([
    ["local a = 1\nif a then\nlocal = 2", 3, "expected a name, found '='"],
    ["\nlocal s = 'open\nprint(s)", 2, "unfinished string"],
    ["f()\n--[[ open", 2, "unfinished long comment"],
    ["f() = 1", 1, "cannot assign to this expression"],
    [`return ${"(".repeat(600)}1${")".repeat(600)}`, 1, "nested deeper than the limit of 500"],
  ])("says where and why %#", (source, line, message) => {
    expect(errorLine(parseLuau, source)).toEqual({ line, message });
  });

  it("lowers damaged source or refuses it, and never crashes", () => {
    fc.assert(
      fc.property(
        mutationsOf(LUAU.join("\n")),
        (source) => void errorLine((text) => lowerLuau(text, "a.luau"), source),
      ),
      { seed: 2, numRuns: 1500 },
    );
  });
});
