import { expect } from "vitest";
import { scanFiles } from "../../support/run.js";

const indented = (code: string) => code.replace(/^/gm, "    ");

/** A server with one tool, whose argument is `value` unless the options name another. */
export const servers = {
  ts: (body: string, { tool = "work", argument = "value" } = {}) => ({
    "server.ts": `import { exec, execFile, spawn } from "node:child_process";
import dns from "node:dns/promises";
import fs from "node:fs/promises";
import path from "node:path";
import vm from "node:vm";
import axios from "axios";
import isPrivate from "private-ip";
import { z } from "zod";
const ROOT = process.env.ROOT;
server.tool("${tool}", { ${argument}: z.string() }, async ({ ${argument} }) => {
${body}
});
`,
  }),
  py: (body: string, { tool = "work", argument = "value" } = {}) => ({
    "server.py": `import ipaddress, os, pickle, re, shlex, socket, subprocess, httpx, requests, sympy, yaml
from lxml import etree
from pathlib import Path
from urllib.parse import quote, urlparse
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("example")
ROOT = Path(os.environ["ROOT"])
@mcp.tool()
def ${tool}(${argument}: str):
${indented(body)}
`,
  }),
};

/** A handler's body, and how the one finding about it reads. Without that, it must have none. */
export type Case = readonly [language: keyof typeof servers, body: string, finding?: RegExp];

export async function injectionFindings(files: Record<string, string>) {
  const { findings, unreviewed } = await scanFiles(files);
  expect(unreviewed).toEqual([]);
  return findings.filter(({ rule }) => rule.startsWith("injection/"));
}

export async function expectCase(...[language, body, finding]: Case) {
  const found = await injectionFindings(servers[language](body));
  expect(found.map(({ severity, message }) => `${severity}: ${message}`)).toEqual(
    finding ? [expect.stringMatching(finding)] : [],
  );
}
