import { expect, it } from "vitest";
import { expectCase, injectionFindings, servers, type Case } from "./support.js";

const load = (name: string, from: string) => `const { ${name} } = require("${from}");`;

it.each<Case>([
  ["ts", `${load("gotScraping", "got-scraping")} gotScraping(value)`, /^high.*picks the host/],
  ["ts", `${load("ofetch", "ofetch")} ofetch("https://notes.example/" + value)`],
  ["ts", `${load("NodeSSH", "node-ssh")} new NodeSSH().execCommand("ls " + value)`, /^critical.*shell command/],
  ["ts", "await page.screenshot({ path: path.join(ROOT, value) })", /^high.*written/],
  ["ts", "exec(`decode ${Buffer.from(value).toString('base64')}`)"],
  ["ts", "exec(`decode ${Buffer.from(value).toString()}`)", /^critical/],
  ["py", "import pandas\npandas.read_csv(ROOT / value)", /^high.*read/],
  ["py", "import trafilatura\ntrafilatura.fetch_url(value)", /^high.*picks the host/],
])("knows a library's dangerous call in %s: %s", expectCase);

it.each<Case>([
  ["ts", `${load("NotesClient", "notes")} new NotesClient({ baseUrl: value })`, /^medium.*picks the host/],
  ["ts", `${load("API", "notes")} const apiUrl = value; new API(TOKEN, apiUrl)`, /^medium.*picks the host/],
  ["ts", `${load("NotesClient", "notes")} new NotesClient({ baseUrl: "https://notes.example/" + value })`],
  ["py", "from notes import Notes\nNotes(url=value, token=TOKEN)", /^medium.*picks the host/],
  ["py", "from notes import Link\nLink(url=value)"],
])("knows a client by what it is given in %s: %s", expectCase);

it("knows a program by the name of what finds it", async () => {
  const body = (finder: string) => servers.ts(`execFile(${finder}(), ["shell", "echo", "a" + value])`);
  expect(await injectionFindings(body("findAdbPath"))).toMatchObject([{ rule: "injection/shell-command" }]);
  expect(await injectionFindings(body("findEditor"))).toEqual([]);
});
