import {
  alternativesOf,
  ANY_ELEMENT,
  constant,
  constantOf,
  contentsAt,
  extendsFacts,
  isInput,
  libraryCalls,
  memoized,
  optionAt,
  partsOf,
  phraseOf,
  sampleOf,
  sinksIn,
  textOf,
  type Call,
  type Run,
  type Sink,
  type Value,
  type Write,
} from "../../../src/analysis/index.js";

/** Every way of starting a process, as a list of words. */

export interface Word extends Pick<Write, "value" | "facts" | "many"> {
  /** One text that it can be. */
  readonly text: string;
}

export interface Command {
  readonly call: Call;
  /** The program, then its arguments. */
  readonly words: readonly Word[];
  /** A shell parses the words. */
  readonly shell: boolean;
}

const GIT_PYTHON = /^git\.(?:Repo\b.*\.git|(?:cmd\.)?Git(?:\(\))?)\.\w+$/;
const SIMPLE_GIT = /^simple-git\b.*\.(?:raw|diff|show|checkout|fetch|pull|push|clone|reset)$/;
const MAX_VARIANTS = 16;
const MAX_DEPTH = 4;

const wordOf = (value: Value, many = false): Word => ({ value, many, text: sampleOf(value) });

/** The engine keeps a list that is spread from one of several as a choice of their items, in order. */
function unfolded(item: Omit<Word, "text">, depth = 0): Word[] {
  const { value, facts, many } = item;
  if (!many || value.kind !== "choice" || depth > MAX_DEPTH) return [{ ...item, text: sampleOf(value) }];
  return value.options.flatMap((option) =>
    unfolded({ value: option.value, facts: option.facts ?? facts, many }, depth + 1),
  );
}

/** Python's `+` joins texts as well as lists. */
function isList(value: Value, depth = 0): boolean {
  const parts = value.kind === "choice" || value.kind === "operation" ? partsOf(value) : [];
  return value.kind === "object" || (depth < MAX_DEPTH && parts.some((part) => isList(part, depth + 1)));
}

/** The words that a list may hold. A list that is not the program's own stands for any number of them. */
function variantsOf(list: Value | undefined, call: Call, many: boolean): Word[][] {
  if (!list) return [[]];
  // What the limit leaves out must not be what holds untrusted data.
  return alternativesOf(list, call.facts)
    .sort((a, b) => Number(isInput(b.value)) - Number(isInput(a.value)))
    .slice(0, MAX_VARIANTS)
    .flatMap(({ value }): Word[][] => {
      if (value.kind === "tuple") return [value.items.map((item) => wordOf(item))];
      if (value.kind === "object")
        return [
          contentsAt(value, call)
            .filter(({ key }) => key === ANY_ELEMENT)
            .flatMap((item) => unfolded(item)),
        ];
      if (value.kind !== "operation" || value.operator !== "+" || !isList(value)) return [[wordOf(value, many)]];
      const [heads = [], tails = []] = value.operands.map((part) => variantsOf(part, call, true));
      return heads.flatMap((head) => tails.map((tail) => [...head, ...tail])).slice(0, MAX_VARIANTS);
    });
}

const spreadWords = (call: Call): Word[] =>
  call.args.flatMap((value) =>
    value === call.moreArgs ? unfolded({ value, many: true }) : (variantsOf(value, call, false)[0] ?? []),
  );

/** `execl(path, name, …words)` and `execv(path, [name, …words])`. */
function namedProcessAt(call: Call, program: Value): Command[] {
  const args = call.args.slice(call.args.indexOf(program) + 1);
  const isListed = !/^(?:exec|spawn)l/.test(call.method);
  const variants = isListed
    ? variantsOf(args[0], call, true)
    : [spreadWords({ ...call, args: /e$/.test(call.method) ? args.slice(0, -1) : args })];
  return variants.map((words) => ({
    call,
    shell: false,
    words: [wordOf(program), ...words.slice(words[0]?.many ? 0 : 1)],
  }));
}

function commandsAt({ kind, call, value }: Sink): Command[] {
  const option = optionAt(call, "shell");
  // AnyIO gives a shell whatever is not a list.
  const isLine = call.name.startsWith("anyio.") && !isList(value);
  const shell = kind === "shell" || isLine || (option !== undefined && Boolean(constantOf(option)));
  if (kind === "applescript")
    return [{ call, shell, words: [...["osascript", "-e"].map((text) => wordOf(constant(text))), wordOf(value)] }];
  if (kind === "shell") return [{ call, shell, words: [wordOf(value)] }];
  if (kind === "named-process") return namedProcessAt(call, value);
  if (call.method === "create_subprocess_exec") return [{ call, shell, words: spreadWords(call) }];
  const isOneList =
    call.site.file.language === "python" ? !(call.name.startsWith("pexpect.") && call.args[1]) : isList(value);
  if (isOneList) {
    // Python gives a shell only the first item of a list.
    return variantsOf(value, call, false).map((words) => ({ call, shell, words: shell ? words.slice(0, 1) : words }));
  }
  const rest = call.name === "Deno.Command" ? optionAt(call, "args") : call.args[1];
  return variantsOf(rest, call, true).map((words) => ({ call, shell, words: [wordOf(value), ...words] }));
}

function gitCommandsIn(run: Run): Command[] {
  const calls = libraryCalls(run).filter(({ name }) => GIT_PYTHON.test(name) || SIMPLE_GIT.test(name));
  return calls.flatMap((call) => {
    const head = /^(?:raw|execute)$/.test(call.method) ? ["git"] : ["git", call.method.replaceAll("_", "-")];
    return [{ call, shell: false, words: [...head.map((text) => wordOf(constant(text))), ...spreadWords(call)] }];
  });
}

export const commandsIn = memoized((runs: readonly Run[]): readonly Command[] => [
  ...sinksIn(runs, "shell", "process", "named-process", "applescript").flatMap(commandsAt),
  ...runs.flatMap(gitCommandsIn),
]);

/** The words that are there whenever the one at `index` is, and come before it. */
export function wordsBefore({ words, call }: Command, index: number): Word[] {
  const facts = words[index]?.facts;
  return words
    .slice(0, index)
    .filter(
      (word) => !word.facts || extendsFacts(facts ?? call.facts, word.facts) || extendsFacts(call.facts, word.facts),
    );
}

const NAMED_PROGRAM = /\b(adb|git|bash|python|node|osascript)(?: path| bin| binary| executable| exe)?$/;

/** `git`, for `/usr/bin/git` and `git.exe`, and for a path that is looked up by `getGitPath()`. */
export function programOf({ words: [first] }: Command): string {
  if (!first) return "";
  const spelled = /([\w.-]+?)(?:\.exe|\.cmd)?$/.exec(first.text.split(" ")[0] ?? "")?.[1];
  const { label, site } = first.value;
  const name = phraseOf(label ?? (site ? textOf(site) : ""));
  return spelled ?? (name === "sys executable" ? "python" : NAMED_PROGRAM.exec(name)?.[1]) ?? "";
}

const INTERPRETERS: readonly (readonly [program: RegExp, introducer: RegExp, rest?: "all"])[] = [
  [/^(?:(?:ba|z|da|k|a|c|tc|fi)?sh|su)$/, /^-[a-z]*c$/],
  [/^python[\d.]*$/, /^-[A-Za-z]*c$/],
  [/^php$/, /^-r$/],
  [/^node$/, /^(?:-p|--print)$/],
  [/^deno$/, /^eval$/],
  [/^(?:node|bun|perl|ruby|osascript|Rscript)$/, /^(?:-e|--eval)$/],
  [/^(?:powershell|pwsh|cmd)$/, /^(?:-c|-command|\/[ck])$/i, "all"],
  [/^adb$/, /^(?:shell|exec-out)$/, "all"],
];

/** The program that parses the word at `index` again, as code. */
export function interpreterOf(command: Command, index: number): string | undefined {
  const before = wordsBefore(command, index).map(({ text }) => text);
  const programs = [programOf(command), before.at(-2)?.split("/").at(-1) ?? ""];
  return programs.find((name) =>
    INTERPRETERS.some(
      ([program, introducer, rest]) =>
        program.test(name) && before.slice(rest ? 1 : -1).some((word) => introducer.test(word)),
    ),
  );
}
