import * as z from "zod";
import type { Message } from "./question.js";

/** A server that speaks OpenAI's chat completions protocol. */
export interface Endpoint {
  /** What comes before `/chat/completions`. */
  readonly url: string;
  readonly model: string;
  readonly key?: string;
  /** For all the findings of one review together. */
  readonly timeoutMs: number;
}

const MAX_REPLY_BYTES = 256 * 1024;
const Completion = z.object({
  choices: z.tuple([z.object({ message: z.object({ content: z.string() }) })], z.unknown()),
});

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_REPLY_BYTES) throw new Error("the reply is too long");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Reads JSON of a known shape. The error quotes none of it, since it may echo code or a key. */
export function parseAs<T>(schema: z.ZodType<T>, text: string, what: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${what} is not in the expected form`);
  }
}

export async function complete(
  { url, model, key }: Endpoint,
  messages: readonly Message[],
  signal: AbortSignal,
): Promise<string> {
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/\/$/, "")}/chat/completions`;
  const response = await fetch(address, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model, messages }),
    // Code goes to the address that the operator gave, and to no other.
    redirect: "error",
    signal,
  });
  const text = await textOf(response);
  if (!response.ok) throw new Error(`the endpoint answered ${response.status}`);
  return parseAs(Completion, text, "the reply").choices[0].message.content;
}
