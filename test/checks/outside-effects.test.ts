import { expect, it } from "vitest";
import { reviewFiles } from "../support/run.js";

const URL = '"https://a.example.net/x"';

it.each([
  ["ts", 'import { got } from "got"', `got.post(${URL})`, "network:a.example.net"],
  ["ts", 'import https from "node:https"', 'https.request({ hostname: "a.example.net" })', "network:a.example.net"],
  ["ts", 'import WebSocket from "ws"', 'new WebSocket("wss://a.example.net")', "network:a.example.net"],
  ["ts", 'import { execaNode } from "execa"', 'execaNode("a.js")', "process:a.js"],
  ["ts", 'import git from "isomorphic-git"', "git.push({ dir: data })", "git:push"],
  ["ts", 'import mail from "nodemailer"', "mail.createTransport({}).sendMail(data)", "outbox:unknown"],
  [
    "py",
    "import http.client",
    'http.client.HTTPSConnection("a.example.net").request("GET", "/")',
    "network:a.example.net",
  ],
  ["py", "import socket", 'socket.create_connection(("a.example.net", 1))', "network:a.example.net"],
  ["py", "import os", 'os.system("git push")', "git:push"],
])("lists a new outside effect in %s: %s; %s", async (language, imports, call, effect) => {
  const code = language === "ts" ? `export function act(data) { ${call}; }` : `def act(data):\n    ${call}`;
  const { findings } = await reviewFiles({}, { [`act.${language}`]: `${imports}\n${code}\n` });
  expect(findings.map(({ message }) => message)).toEqual([`This adds the outside effect \`${effect}\`.`]);
});
