import { race, timeGatehouse, timeReview, type Sample } from "./measure.js";
import { printRow } from "./table.js";
import { folderOf, repositoryOf, type Files } from "./workspace.js";

/** Made-up projects that grow in one dimension. */

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");

const app = (body: string): string => `import express from "express";
import jwt from "jsonwebtoken";
import pg from "pg";
const db = new pg.Pool();
const app = express();
app.use((req, res, next) => {
  req.user = jwt.verify(req.headers.authorization, process.env.KEY);
  next();
});
${body}
`;

const remove = 'await db.query("DELETE FROM items WHERE id = $1 AND owner = $2", [req.params.id, req.user.id]);';

const routes = (count: number): string =>
  lines(count, (at) => `app.delete("/v${at}/:id", async (req, res) => {\n  ${remove}\n  res.json(${at});\n});`);

interface Shape {
  readonly work: string;
  /** The smaller of its two sizes. */
  readonly size: number;
  readonly filesOf: (size: number) => Files;
  /** What the reviewed change replaces, and with what. Without it the project is scanned. */
  readonly edit?: readonly [string, string];
}

const SHAPES: readonly Shape[] = [
  {
    work: "one edit in a table of N entries",
    size: 3_000,
    filesOf: (size) => ({
      "app.ts": app(`const PRICES = {\n${lines(size, (at) => `  item${at}: ${at},`)}\n};
app.get("/price/:id", (req, res) => res.json(PRICES[req.params.id]));`),
    }),
    edit: ["item100: 100,", "item100: 101,"],
  },
  {
    work: "one edit in a run of N guards",
    size: 250,
    filesOf: (size) => ({
      "app.ts": app(`app.delete("/items/:id", async (req, res) => {
${lines(size, (at) => `  if (req.body.field${at} > ${at}) return res.sendStatus(400);`)}
  ${remove}
});`),
    }),
    edit: ["field100 > 100", "field100 > 99"],
  },
  {
    work: "an edit to the sign-in of N routes on one resource",
    size: 100,
    filesOf: (size) => ({ "app.ts": app(routes(size)) }),
    edit: ["process.env.KEY", "process.env.SIGNING_KEY"],
  },
  { work: "scan of N routes on one resource", size: 100, filesOf: (size) => ({ "app.ts": app(routes(size)) }) },
  {
    work: "scan of N services",
    size: 30,
    filesOf: (size) =>
      Object.fromEntries(Array.from({ length: size }, (_, at) => [`s${at}/app.ts`, `${app(routes(5))}// ${at}\n`])),
  },
];

function timerOf({ filesOf, edit }: Shape, size: number): () => Sample {
  const files = filesOf(size);
  if (!edit) {
    const folder = folderOf(Object.entries(files));
    return () => timeGatehouse(["scan", "--repo", folder]);
  }
  const edited = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(...edit)]));
  const folder = repositoryOf(files, edited);
  return () => timeReview(folder, "HEAD^", "HEAD");
}

export function onGrowth(rounds: number): void {
  for (const shape of SHAPES) {
    const { work, size } = shape;
    const [small, large] = race(rounds, timerOf(shape, size), timerOf(shape, 10 * size)) as [Sample, Sample];
    printRow(work.replace("N", (10 * size).toLocaleString("en")), large, "a tenth", small);
  }
}
