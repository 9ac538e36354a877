import * as z from "zod";

/**
 * A review's state lives in markers: the first line of a comment, holding JSON as hex so that no value can end the HTML
 * comment. Anyone can paste one, so a marker counts only in a comment of Gatehouse's own.
 */

const VERSION = 1;
const MARKER_LINE = new RegExp(`^<!-- gatehouse:v${VERSION}:([\\da-f]+) -->`);

const state = z.enum(["open", "fixed", "waived"]);
const markerSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("thread"),
    state,
    findings: z.array(z.object({ fingerprint: z.string(), digest: z.string(), state })),
  }),
  z.object({
    kind: z.literal("review"),
    findings: z.array(
      z.object({ fingerprint: z.string(), rule: z.string(), path: z.string(), needsTest: z.boolean() }),
    ),
  }),
  z.object({ kind: z.literal("reply"), to: z.string() }),
]);

export type Marker = z.infer<typeof markerSchema>;
/** A finding as its comment last showed it. */
export type Member = Extract<Marker, { kind: "thread" }>["findings"][number];

export function marked(marker: Marker, body: string): string {
  return `<!-- gatehouse:v${VERSION}:${Buffer.from(JSON.stringify(marker)).toString("hex")} -->\n\n${body}`;
}

export function unmarked(body: string): string {
  return body.replace(MARKER_LINE, "").trimStart();
}

export function markerOf(body: string): Marker | undefined {
  const hex = MARKER_LINE.exec(body)?.[1];
  try {
    return hex ? markerSchema.parse(JSON.parse(Buffer.from(hex, "hex").toString())) : undefined;
  } catch {
    // Maintainers can edit anyone's comment.
    return undefined;
  }
}
