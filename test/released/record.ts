// Records what a built checkout of a release writes on its own fixtures, as an App against the stand-in GitHub:
//   node scripts/build.js record=test/released/record.ts && node dist/record.js FOLDER > test/released/written.json
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StandInGitHub } from "../stand-in/github.js";
import { Daemon, freePort, metric } from "../stand-in/processes.js";
import { fixturesOf } from "../support/fixtures.js";

const build = process.argv[2]!;
const root = join(build, "fixtures");
const rules = readdirSync(root).flatMap((pack) => readdirSync(join(root, pack)).map((name) => `${pack}/${name}`));

const github = await StandInGitHub.start();
const PORT = String(await freePort());
const url = `http://127.0.0.1:${PORT}`;
github.webhooks.url = `${url}/api/github/webhooks`;
const cwd = mkdtempSync(join(tmpdir(), "gatehouse-"));
const env = { ...github.env, HOST: "127.0.0.1", PORT };
const app = new Daemon([process.execPath, join(build, "dist/gatehouse.js"), "serve"], {
  cwd,
  env,
  ready: '"msg":"Listening"',
});
await app.start();

// The fixtures of these rules hold something shaped like a credential, which no file here may.
const fixtures = rules
  .filter((rule) => !/secret$|secret-sent/.test(rule) || rule.startsWith("mcp/"))
  .flatMap((rule) => fixturesOf(rule, root).map((fixture) => ({ ...fixture, name: `${rule}/${fixture.name}` })));
const written = [];
for (const [index, { name, base = {}, flawed: head, settings }] of fixtures.entries()) {
  const own = Object.keys(settings).length > 0 ? { ".github/app.yml": JSON.stringify({ review: settings }) } : {};
  const repo = github.createRepository(`acme${index}/app`, { files: { "README.md": "", ...own, ...base } });
  const gone = Object.fromEntries(Object.keys(base).map((path) => [path, null]));
  const pull = await repo.openPull({ files: { ...gone, ...head } });
  while ((await metric(url, "gatehouse_queue_jobs")) > 0) await sleep(20);
  const bodies = [...pull.reviews, ...pull.reviewComments].map(({ body }) => body);
  const markers = bodies.flatMap((body) => body.match(/^<!-- gatehouse:.*? -->/) ?? []);
  const waivers = [...new Set([...bodies, pull.check!.output.summary].join().match(/\/gatehouse waive [\da-f]+/g))];
  if (markers.length > 0) written.push({ name, settings, base, head, markers, waivers });
}
await app.stop();
await github.stop();
rmSync(cwd, { recursive: true });
console.log(JSON.stringify(written, null, 1));
