import { parseDocument } from "yaml";
import * as z from "zod";
import { UserError } from "../../errors.js";
import { decodeText } from "../../languages/text.js";
import { deploymentLayer } from "../../settings/deployment.js";
import type { Environment } from "../config.js";

/** Only keys that GitHub knows: `review` and anything else are dropped. */
const Manifest = z.object({
  name: z.string().default("Gatehouse"),
  description: z.string().optional(),
  url: z.string(),
  public: z.boolean().default(false),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  // GitHub always sends these two, and refuses a manifest that asks for them.
  default_events: z
    .array(z.string())
    .transform((events) => events.filter((event) => !/^installation(_repositories)?$/.test(event))),
});

export type Manifest = z.infer<typeof Manifest>;

export function readManifest(env: Environment): Manifest {
  const { source, content } = deploymentLayer(env);
  const document = parseDocument(decodeText(content));
  if (document.errors[0]) throw new UserError(`Cannot read ${source}: ${document.errors[0].message}`);
  const { data, error } = Manifest.safeParse(document.toJS());
  if (error) throw new UserError(`The App's manifest in ${source} is incomplete:\n${z.prettifyError(error)}`);
  return data;
}

/** Where GitHub is to send events. An address with a path of its own, such as a relay's, is kept as it is. */
export function webhookUrl(publicUrl: string, webhookPath: string): string {
  const url = URL.canParse(publicUrl) ? new URL(publicUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new UserError("The public address must be an http or https URL.");
  if (/^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(url.hostname))
    throw new UserError(`GitHub cannot reach ${url.hostname}. Give the server's public address, or a tunnel's.`);
  if (url.pathname === "/") url.pathname = webhookPath;
  return url.href;
}
