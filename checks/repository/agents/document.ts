import { findNodeAtLocation, parse, parseTree, type ParseError } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { siteOf, siteOfLine, type Site, type SourceFile } from "../../../src/analysis/index.js";

type Path = readonly (string | number)[];

/** A value in a settings file, which may be absent or of any type, and where it stands. */
export class Setting {
  constructor(
    readonly value: unknown,
    private readonly locate: (path: Path, value: unknown) => Site,
    private readonly path: Path = [],
  ) {}

  get site(): Site {
    return this.locate(this.path, this.value);
  }

  get key(): string {
    return String(this.path.at(-1) ?? "");
  }

  get name(): string {
    return this.path.filter((key) => typeof key === "string").join(".");
  }

  get text(): string {
    return typeof this.value === "string" ? this.value : "";
  }

  /** The items of a list, or the values of a table. */
  get children(): Setting[] {
    const { value } = this;
    if (Array.isArray(value)) return value.map((_, index) => this.get(index));
    return typeof value === "object" && value ? Object.keys(value).map((key) => this.get(key)) : [];
  }

  /** A text, or each text of a list. */
  get texts(): Setting[] {
    return [this, ...this.children].filter(({ text }) => text);
  }

  get(...keys: Path): Setting {
    const value = keys.reduce<unknown>(
      (outer, key) =>
        typeof outer === "object" && outer ? Object.getOwnPropertyDescriptor(outer, key)?.value : undefined,
      this.value,
    );
    return new Setting(value, this.locate, [...this.path, ...keys]);
  }
}

export interface Document {
  readonly root: Setting;
  /** It has a syntax error. `root` holds what could be made out. */
  readonly isBroken: boolean;
}

function readJson(file: SourceFile): Document {
  const errors: ParseError[] = [];
  const value: unknown = parse(file.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const tree = parseTree(file.text);
  const locate = (path: Path): Site => {
    const node = tree && findNodeAtLocation(tree, [...path]);
    return node ? siteOf(file, { start: node.offset, end: node.offset + node.length }) : siteOfLine(file, 1);
  };
  return { root: new Setting(value, locate), isBroken: errors.length > 0 };
}

function readToml(file: SourceFile): Document {
  // The parser gives no places, so each key is looked for after the one that holds it, and a text after its key.
  const code = file.text.replace(/^[ \t]*#.*/gm, (comment) => " ".repeat(comment.length));
  const locate = (path: Path, value: unknown): Site => {
    const start = [...path, value].reduce<number>(
      (from, word) => (typeof word === "string" ? Math.max(from, code.indexOf(word, from)) : from),
      0,
    );
    return siteOfLine(file, file.lines.lineAt(start));
  };
  try {
    return { root: new Setting(parseToml(file.text), locate), isBroken: false };
  } catch {
    return { root: new Setting(undefined, locate), isBroken: true };
  }
}

export const readDocument = (file: SourceFile): Document => (file.path.endsWith(".toml") ? readToml : readJson)(file);
