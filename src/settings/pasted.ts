// What a settings file picks up when it is copied from a web page, a chat or a word processor.
import { Scalar, visit, type Document } from "yaml";

export interface Slip {
  readonly offset: number;
  readonly message: string;
}

const FENCE = /^[ \t]*(?:```|~~~)/m;
/** YAML takes these for letters. One between two words can be part of a file's name, so it is left alone. */
const ODD_SPACE = String.raw`(?! )[\p{Zs}\u200b-\u200d\u2060\ufeff]`;
const MISPLACED_SPACE = new RegExp(String.raw`(?<=^|[\s:,-])${ODD_SPACE}|${ODD_SPACE}(?=$|[\s#])`, "mu");
const CURLY_QUOTE = /^[“”„‘’]/;

function slipIn(plain: string, start: number): Slip | undefined {
  const space = MISPLACED_SPACE.exec(plain);
  if (space) {
    const code = space[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    const name = code === "00A0" ? "a non-breaking space" : "an invisible character";
    const message = `This line has ${name} (U+${code}), which YAML does not read as a space. Type the line again.`;
    return { offset: start + space.index, message };
  }
  if (!CURLY_QUOTE.test(plain)) return undefined;
  return { offset: start, message: 'This line has curly quotes, which YAML reads as part of the value. Use `"`.' };
}

/** The first slip outside quotes and comments. Some leave valid YAML, with a pattern that would match nothing. */
export function firstSlip(text: string, document: Document): Slip | undefined {
  const fence = document.errors.length > 0 && FENCE.exec(text);
  if (fence) return { offset: fence.index, message: "This line is a Markdown code fence. Delete it, and its pair." };
  let slip: Slip | undefined;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type === Scalar.PLAIN && range) slip = slipIn(text.slice(range[0], range[1]), range[0]);
      return slip && visit.BREAK;
    },
  });
  return slip;
}
