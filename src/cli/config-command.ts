import { readFileSync } from "node:fs";
import { rules } from "../../checks/index.js";
import { UserError } from "../errors.js";
import { settingsIn } from "../library/local-settings.js";
import { openTree } from "../library/trees.js";
import { oneLine } from "../report/plain.js";
import type { ResolvedSettings } from "../review/settings-layers.js";
import type { Layer } from "../settings/deployment.js";
import { entriesOf } from "../settings/merge.js";
import { jsonSchema } from "../settings/schema.js";
import { printJson } from "./terminal.js";

const VALUE_COLUMN = 48;

export interface ConfigFlags {
  readonly repo: string;
  readonly ref?: string;
  readonly ownerFile?: string;
  readonly schema?: boolean;
  readonly format: string;
}

function readLayer(source: string): Layer {
  try {
    return { source, content: readFileSync(source) };
  } catch (error) {
    throw new UserError(`The owner's settings cannot be read: ${(error as Error).message}`);
  }
}

function render({ settings, origins, warnings }: ResolvedSettings): string {
  const lines = entriesOf(settings).map(([key, value]) => {
    const origin = origins[key];
    const from = origin ? `${origin.source}:${origin.line}${origin.locked ? ", locked" : ""}` : "default";
    return `${`${key}: ${JSON.stringify(value)}`.padEnd(VALUE_COLUMN)} # ${from}`;
  });
  return [...lines, ...warnings.map((warning) => `# ${warning}`)].map((line) => `${oneLine(line)}\n`).join("");
}

export function configCommand({ repo, ref, ownerFile, schema, format }: ConfigFlags): void {
  if (schema) {
    printJson(jsonSchema(rules.map(({ id }) => id)));
    return;
  }
  const resolved = settingsIn(openTree(repo, ref), ownerFile === undefined ? [] : [readLayer(ownerFile)]);
  if (format === "json") printJson({ version: 1, ...resolved });
  else process.stdout.write(render(resolved));
}
