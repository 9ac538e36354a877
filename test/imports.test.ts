import { readdirSync } from "node:fs";
import { build } from "esbuild";
import { beforeAll, expect, it } from "vitest";

/** What imports what when the program runs. An import of types alone is erased, and is no edge. */
type Edge = readonly [from: string, to: string];

let edges: Edge[];

beforeAll(async () => {
  const entryPoints = ["src", "checks"].flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: "utf8" }).flatMap((path) =>
      path.endsWith(".ts") ? `${root}/${path}` : [],
    ),
  );
  const contents = entryPoints.map((path) => `import ${JSON.stringify(`./${path}`)};`).join("\n");
  const { metafile } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    write: false,
    metafile: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  edges = Object.entries(metafile.inputs).flatMap(([from, { imports }]) =>
    imports.flatMap(({ path, external }): Edge[] => (external ? [] : [[from, path]])),
  );
});

/** One way round each circle, as `a > b > a`. */
function circlesIn(all: readonly Edge[]): string[] {
  const circles = new Set<string>();
  const done = new Set<string>();
  const visit = (node: string, way: readonly string[]) => {
    if (way.includes(node)) circles.add([...way.slice(way.indexOf(node)), node].join(" > "));
    if (way.includes(node) || done.has(node)) return;
    for (const [from, to] of all) if (from === node) visit(to, [...way, node]);
    done.add(node);
  };
  for (const [from] of all) visit(from, []);
  return [...circles];
}

/** The two folders, side by side, that an import leads from and to. `checks` stands beside the folders of `src`. */
function betweenFolders(edge: Edge): Edge[] {
  const [from, to] = edge.map((path) =>
    path
      .replace(/^src\//, "")
      .split("/")
      .slice(0, -1),
  ) as [string[], string[]];
  const depth = from.findIndex((folder, index) => folder !== to[index]);
  return depth >= 0 && depth < to.length
    ? [[from.slice(0, depth + 1).join("/"), to.slice(0, depth + 1).join("/")]]
    : [];
}

it("knows a circle of files, and one of folders whose files make none", () => {
  expect(
    circlesIn([
      ["a", "b"],
      ["b", "c"],
      ["c", "b"],
    ]),
  ).toEqual(["b > c > b"]);
  const crossing: Edge[] = [
    ["src/x/a.ts", "src/y/b.ts"],
    ["src/y/z/c.ts", "src/x/d.ts"],
  ];
  expect(circlesIn(crossing.flatMap(betweenFolders))).toEqual(["x > y > x"]);
});

it("has no circle of imports among files", () => {
  expect(edges.length).toBeGreaterThan(1000);
  expect(circlesIn(edges)).toEqual([]);
});

it("has no circle of imports among folders", () => {
  expect(circlesIn(edges.flatMap(betweenFolders))).toEqual([]);
});
