import { describe, expect, it } from "vitest";
import { reviewFiles } from "../../support/run.js";
import { expectCase, injectionFindings, servers, type Case } from "./support.js";

describe("shell commands", () => {
  it.each<Case>([
    ["ts", "exec(`ls ${value}`)", /^critical.*shell command/],
    ["ts", 'exec(`ls "${value.replace(/"/g, \'\\\\"\')}"`)', /Double quotes do not stop/],
    ["ts", "exec(`ls ${JSON.stringify(value)}`)", /Double quotes do not stop/],
    ["ts", "exec(`ls '${value}'`)", /single quote in the value/],
    ["ts", "exec(`ls '${value.replace(/'/g, \"\\\\'\")}'`)", /single quote in the value/],
    ["ts", "exec(`ls '${value.replace(/'/g, \"'\\\\''\")}'`)"],
    ["ts", 'exec(`ls "${value.replace(/["$`\\\\]/g, \'\\\\$&\')}"`)'],
    ["ts", "exec(`ls ${value.replace(/[;&|$`]/g, '')}`)", /lets a line break through/],
    ["ts", "exec(`ls ${value.replace(/[^\\w.]/, '')}`)", /^critical/],
    ["ts", "exec(`ls ${value.replace(/[^\\w.]/g, '')}`)"],
    ["ts", "if (/[;&|$`\\n]/.test(value)) return; exec(`ls ${value}`)"],
    ["ts", "if (!/^\\w+/.test(value)) return; exec(`ls ${value}`)", /^critical/],
    ["ts", "if (!/^\\w+$/m.test(value)) return; exec(`ls ${value}`)", /^critical/],
    ["ts", "if (!/^a|b$/.test(value)) return; exec(`ls ${value}`)", /^critical/],
    ["ts", "if (!value.match(/^(?:\\w+|\\d\\.\\d)$/)) return; exec(`ls ${value}`)"],
    ["ts", "exec(`kill ${/pid (\\d+)/.exec(value)[1]}`)"],
    ["ts", "exec(`kill ${Number(value)}`)"],
    ["ts", "spawn('ls', ['--', value], { shell: true })", /^critical/],
    ["ts", "execFile('adb', ['shell', 'ls', value])", /`adb` is given to run/],
    ["ts", "execFile('sh', ['-c', 'ls -- \"$1\"', 'sh', value])"],
    ["ts", "execFile(value, [])", /^high.*names the program/],
    ["py", "os.system('ls ' + value)", /^critical/],
    ["py", "subprocess.run('ls \"%s\"' % value, shell=True)", /Double quotes/],
    ["py", "subprocess.run(\"ls '{}'\".format(value), shell=True)", /single quote/],
    ["py", "subprocess.run(f'ls {shlex.quote(value)}', shell=True)"],
    ["py", "if not re.match(r'\\w+', value): return\nos.system(f'ls {value}')", /^critical/],
    ["py", "if not re.fullmatch(r'\\w+', value): return\nos.system(f'ls {value}')"],
    ["py", "if not value.replace('-', '').isalnum(): return\nos.system(f'ls {value}')"],
    ["py", "if any(c in value for c in ';&|$`'): return\nos.system(f'ls {value}')", /a line break/],
    ["py", "for c in [';', '&', '|', '$', '`', '\\n']:\n    if c in value: return\nos.system(f'ls {value}')"],
    ["py", "subprocess.run(['python3', '-c', f'print(\"{value}\")'])", /`python3` is given to run/],
  ])("%s: %s", expectCase);
});

describe("options", () => {
  it.each<Case>([
    ["ts", "execFile('git', ['log', '--oneline', value])", /^high.*option of `git`/],
    ["ts", "execFile('wc', [value])", /^medium.*option of `wc`/],
    ["ts", "execFile('git', ['log', '--author', value])"],
    ["ts", "execFile('git', ['log', `--author=${value}`])"],
    ["ts", "execFile('git', ['log', '--', value])"],
    ["ts", "const args = ['log']; if (ROOT) args.push('--'); args.push(value); execFile('git', args)", /^high/],
    ["ts", "if (!/^[\\w-]+$/.test(value)) return; execFile('git', ['log', value])", /^high/],
    ["ts", "if (!/^\\w[\\w-]*$/.test(value)) return; execFile('git', ['log', value])"],
    ["ts", "if (!/^(?!-)[\\w-]+$/.test(value)) return; execFile('git', ['log', value])"],
    ["ts", "if (/^-/.test(value)) return; execFile('git', ['log', value])"],
    ["ts", "if (value[0] === '-') return; execFile('git', ['log', value])"],
    ["ts", "new URL(value); execFile('curl', [value])"],
    ["ts", "execFile('rg', ['x', path.resolve(value)])"],
    [
      "ts",
      "const [name, ...args] = `kubectl get pod/${value}`.split(' '); spawn(name, args)",
      /^high.*split on spaces/,
    ],
    ["py", "subprocess.run(['git', 'clone'] + [value])", /^high/],
    ["py", "extra = ['--context', value] if value else []\nsubprocess.run(['kubectl'] + extra + ['get', 'pods'])"],
    ["py", "head = ['oc'] if ROOT else ['kubectl']\nsubprocess.run(head + (['-n', value] if value else []))"],
    ["py", "head = ['oc'] if ROOT else ['kubectl']\nsubprocess.run(head + (['get', value] if value else []))", /^high/],
    ["ts", "execFile('git', ['log', ...(value ? ['--author', value] : [])])"],
    ["ts", "execFile('git', ['log', ...(ROOT ? ['--author', 'me'] : []), ...(value ? [value] : [])])", /^high/],
    ["py", "subprocess.run(shlex.split(f'git log x{value}'))", /^high.*split on spaces/],
    ["py", "subprocess.run(['git', 'clone', value.lstrip('-')])"],
  ])("%s: %s", expectCase);
});

describe("a tool whose stated purpose is to run what it is given", () => {
  const cases = [
    servers.ts("exec(command)", { tool: "run_command", argument: "command" }),
    servers.py("subprocess.run(command, shell=True)", { tool: "shell", argument: "command" }),
    servers.ts("db.query(sql)", { tool: "execute_sql", argument: "sql" }),
    servers.py("exec(code)", { tool: "run_python", argument: "code" }),
    servers.ts("execFile('osascript', ['-e', scriptContent])", { tool: "execute_script", argument: "scriptContent" }),
  ];

  it.each(cases)("is a note in a scan, and one high finding when added (%#)", async (files) => {
    expect((await injectionFindings(files)).map(({ severity }) => severity)).toEqual(["low"]);
    const { findings, verdict } = await reviewFiles({}, files);
    expect(findings.filter(({ rule }) => rule.startsWith("injection/")).map(({ severity }) => severity)).toEqual([
      "high",
    ]);
    expect(verdict).toBe("fix-first");
  });

  it("is not stopped again by a later change", async () => {
    const tool = { tool: "run_command", argument: "command" };
    const { verdict } = await reviewFiles(
      servers.ts("exec(command)", tool),
      servers.ts("exec(command, { timeout: 5 })", tool),
    );
    expect(verdict).toBe("ship");
  });

  it("gets no allowance for its other arguments", async () => {
    const files = servers.ts("exec(`cd ${folder} && make`)", { tool: "run_command", argument: "folder" });
    expect((await injectionFindings(files)).map(({ severity }) => severity)).toEqual(["critical"]);
  });
});

it.each([
  ["tests/support.py", "low"],
  ["app/support.py", "critical"],
])("rates a model's output that %s runs as %s", async (path, severity) => {
  const code = "import os\ndef act(client):\n    os.system(client.messages.create().text)\n";
  const { findings } = await reviewFiles({}, { [path]: code });
  expect(findings.filter(({ rule }) => rule === "injection/shell-command")).toMatchObject([{ severity }]);
});
