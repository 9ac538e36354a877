import { isUtf8 } from "node:buffer";

const SNIFFED_BYTES = 8000;

function utf16ByteOrder(bytes: Buffer): "le" | "be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "be";
  if (bytes.length % 2 !== 0 || !bytes.subarray(0, 64).includes(0)) return undefined;
  // Without a mark, UTF-16 source shows as ASCII with a zero in every other byte.
  const pairs = Math.min(bytes.length, SNIFFED_BYTES) / 2;
  let little = 0;
  let big = 0;
  for (let index = 0; index < pairs * 2; index += 2) {
    if (bytes[index] !== 0 && bytes[index + 1] === 0) little++;
    if (bytes[index] === 0 && bytes[index + 1] !== 0) big++;
  }
  if (little > pairs * 0.7) return "le";
  return big > pairs * 0.7 ? "be" : undefined;
}

export function decodeBytes(bytes: Buffer): string {
  const order = utf16ByteOrder(bytes);
  if (!order) return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
  const even = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (order === "be" ? even.swap16() : even).toString("utf16le");
}

/** The reverse of `decodeBytes`: text in the encoding that `model` has. */
export function encodeLike(model: Buffer, text: string): Buffer {
  const order = utf16ByteOrder(model);
  const bytes = Buffer.from(text, order ? "utf16le" : isUtf8(model) ? "utf8" : "latin1");
  return order === "be" ? bytes.swap16() : bytes;
}

/** Text as people save it (UTF-8, UTF-16, Latin-1; with or without a mark), with `\n` ending every line. */
export function decodeText(bytes: Buffer): string {
  const decoded = decodeBytes(bytes);
  const text = decoded.replace(/^(?:\uFEFF|ï»¿)+/, "");
  if (!text.includes("\r")) return text;
  return text.includes("\n") ? text.replace(/\r+\n/g, "\n") : text.replaceAll("\r", "\n");
}

export function isLfsPointer(bytes: Buffer): boolean {
  return /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:\w+\s+size \d+\s*$/.test(
    bytes.toString("latin1", 0, 200),
  );
}

export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0) && utf16ByteOrder(bytes) === undefined;
}

/** Maps offsets to lines, which count from 1. */
export class LineIndex {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) this.starts.push(at + 1);
  }

  get count(): number {
    return this.starts.length - (this.text.endsWith("\n") ? 1 : 0);
  }

  lineAt(offset: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low + 1;
  }

  startOf(line: number): number {
    return this.starts[line - 1] ?? this.text.length;
  }

  textOf(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1)).replace(/\n$/, "");
  }
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}
