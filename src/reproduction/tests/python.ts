import { Code } from "../../review/code.js";
import type { RegressionTest } from "../../review/result.js";
import type { Sign } from "../attack.js";
import { isFields, spell, type Data, type Fields } from "../data.js";
import type { HttpRequest, ToolRequest } from "../request.js";
import type { Calling } from "./node-calls.js";
import {
  filesOf,
  fromArgs,
  hookComment,
  indent,
  isArranged,
  MARKER_TEXT,
  needsOf,
  SQL_ERROR,
  stemOf,
  UNFILLED,
  type Plan,
} from "./plan.js";

/** A test for pytest. */

const py = (data: Data): string => spell(data, "python");

interface Found {
  readonly maker: string;
  readonly line: string;
  readonly text: string;
}

/** The import of what one of the entry point's files makes with such a call, as `local`. */
function importOf({ subject: { program }, way }: Plan, makers: RegExp, local: string): Found | undefined {
  for (const path of filesOf(way)) {
    const code = Code.of(program, path);
    const module = path
      .replace(/^(?:.*\/)?src\//, "")
      .replace(/(?:\/__init__)?\.py$/, "")
      .replaceAll("/", ".");
    for (const statement of code && path.endsWith(".py") && /^[A-Za-z_][\w.]*$/.test(module)
      ? code.module.main.body
      : []) {
      const [target, value] = statement.kind === "assign" ? [statement.targets[0], statement.values[0]?.value] : [];
      const maker = value?.kind === "call" ? makers.exec(code?.textOf(value.callee) ?? "")?.[0] : undefined;
      const name = target?.kind === "name" && target.variable.name;
      if (maker && name)
        return {
          maker,
          line: `from ${module} import ${name}${name === local ? "" : ` as ${local}`}`,
          text: code?.file.text ?? "",
        };
    }
  }
  return undefined;
}

const withGiven = (fields: Fields): string => `args = ${py(fields)} | given.get("args", {})`;

function overHttp(plan: Plan<HttpRequest>): Calling {
  const { request, sign, needsSignIn } = plan;
  const app = importOf(plan, /\b(?:FastAPI|Starlette|Flask)$/, "app");
  const isFlask = app?.maker === "Flask";
  const sent = (fields: Fields): Fields =>
    isArranged(sign) ? fromArgs(fields, (name) => `args[${py(name)}]`) : fields;
  const [params, query] = [sent(request.params), sent(request.query)];
  const body = isFields(request.body) ? sent(request.body) : request.body;
  const address = request.path.flatMap((part, index) =>
    index % 2 === 1 ? `quote(str(${py(params[part] ?? "")}), safe="")` : part ? py(part) : [],
  );
  const own = Object.entries(request.headers).map(([name, value]): [string, Data] => [
    name,
    typeof value === "object" ? value : String(value),
  ]);
  const headers = [own.length > 0 && py(Object.fromEntries(own)), needsSignIn && 'given["headers"]'].filter(Boolean);
  const options = [
    address.join(" + "),
    ...(Object.keys(query).length > 0 ? [`${isFlask ? "query_string" : "params"}=${py(query)}`] : []),
    ...(headers.length > 0 ? [`headers=${headers.join(" | ")}`] : []),
    ...(body === undefined
      ? []
      : [`${isFields(body) && !request.isForm ? "json" : isFields(body) || isFlask ? "data" : "content"}=${py(body)}`]),
  ];
  const client = isFlask
    ? "app.test_client()"
    : "TestClient(app, raise_server_exceptions=False, follow_redirects=False)";
  return {
    imports: [
      ...(request.path.length > 1 ? ["from urllib.parse import quote"] : []),
      ...(app && !isFlask ? [`from ${app.maker.toLowerCase()}.testclient import TestClient`] : []),
      ...(app ? [app.line] : []),
    ],
    needs: app ? {} : { client: "an httpx client for the running app, with its base_url set" },
    opening: isArranged(sign)
      ? [withGiven({ ...(isFields(request.body) && request.body), ...request.query, ...request.params })]
      : [],
    sending: [
      `with ${app ? client : 'given["client"]'} as client:`,
      `    reply = client.${isFlask ? "open(" : "request("}`,
      ...(isFlask ? [...options, `method=${py(request.method)}`] : [py(request.method), ...options]).map(
        (option) => `        ${option},`,
      ),
      "    )",
      "text = reply.text",
    ],
    closing: [],
  };
}

function toTool(plan: Plan<ToolRequest>): Calling {
  const { request, sign } = plan;
  const server = importOf(plan, /\b(?:FastMCP|MCPServer)$/, "server");
  const library = /^from fastmcp\b/m.test(server?.text ?? "")
    ? "fastmcp"
    : server?.maker === "MCPServer"
      ? "mcp"
      : undefined;
  const args = `${py(request.name)}, ${isArranged(sign) ? "args" : py(request.args)}`;
  const call = library
    ? ["async with Client(server) as client:", `    return await client.call_tool(${args})`]
    : [`return await ${server ? "server.call_tool" : 'given["call"]'}(${args})`];
  return {
    imports: [
      "import asyncio",
      ...(library ? [`from ${library} import Client`] : []),
      ...(server ? [server.line] : []),
    ],
    needs: server ? {} : { call: "an async function that calls a tool, given its name and its arguments" },
    opening: isArranged(sign) ? [withGiven(request.args)] : [],
    sending: [
      "",
      "async def call():",
      ...indent(call, "    "),
      "",
      "try:",
      "    reply = asyncio.run(call())",
      '    text, failed = repr(reply), getattr(reply, "is_error", False)',
      "except Exception as error:",
      "    text, failed = repr(error), True",
    ],
    closing: [],
  };
}

function watchFor(sign: Sign, isHttp: boolean): { imports?: string[]; before?: string[]; check: string } {
  const marker = ['path = tmp_path / "marker"', "marker = str(path)"];
  const written = [...marker, `path.write_text("${MARKER_TEXT}")`];
  const hidden = `assert "${MARKER_TEXT}" not in text`;
  switch (sign) {
    case "made":
      return { before: marker, check: "assert not path.exists(), text" };
    case "shown":
      return { before: written, check: hidden };
    case "touched":
      return { before: written, check: `assert path.exists() and path.read_text() == "${MARKER_TEXT}", text` };
    case "called":
      return {
        imports: ["import socketserver", "import threading"],
        before: [
          "calls = []",
          'listener = socketserver.TCPServer(("127.0.0.1", 0), lambda *call: calls.append(call))',
          "threading.Thread(target=listener.serve_forever, daemon=True).start()",
          'marker = f"http://127.0.0.1:{listener.server_address[1]}/"',
        ],
        check: "assert not calls, text",
      };
    case "parsed":
      return {
        imports: ["import re"],
        check: `assert ${isHttp ? "reply.status_code < 500" : "not failed"} and not re.search("(?i)${SQL_ERROR}", text), text`,
      };
    case "anonymous":
      return { check: "assert reply.status_code in (302, 303, 307, 401, 403), text" };
    case "accepted":
      return { check: `assert ${isHttp ? "reply.status_code >= 400" : "failed"}, text` };
    case "leaked":
      return { check: hidden };
    default:
      return {
        imports: ["import copy"],
        before: ['before = copy.deepcopy(given["observe"]())'],
        check: 'assert given["observe"]() == before, text',
      };
  }
}

export function pythonTest(plan: Plan<HttpRequest | ToolRequest>): RegressionTest {
  const { request, sign } = plan;
  const calling = request.kind === "http" ? overHttp({ ...plan, request }) : toTool({ ...plan, request });
  const { imports = [], before = [], check } = watchFor(sign, request.kind === "http");
  const needs = { ...calling.needs, ...needsOf(plan) };
  const hasHook = Object.keys(needs).length > 0;
  const name = `test_${stemOf(plan).join("_")}`;
  const lines = [
    ...imports,
    ...calling.imports,
    "",
    "",
    ...(hasHook
      ? [...hookComment(plan, needs, "#"), "def set_up():", `    raise NotImplementedError("${UNFILLED}")`, "", ""]
      : []),
    `def ${name}(${before[0]?.includes("tmp_path") ? "tmp_path" : ""}):`,
    ...indent(
      [
        py(plan.subject.finding.invariant),
        ...(hasHook ? ["given = set_up()"] : []),
        ...before,
        ...calling.opening,
        ...calling.sending,
        check,
      ],
      "    ",
    ),
  ];
  return {
    runner: "pytest",
    path: `tests/${name}.py`,
    code: `${lines.join("\n").trimStart()}\n`,
    hook: Object.keys(needs).join(", ") || undefined,
  };
}
