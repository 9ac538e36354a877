import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../errors.js";

export interface Layer {
  /** The file, as messages should name it. */
  readonly source: string;
  readonly content: Buffer;
}

/** The deployment's `app.yml`: the one that `GATEHOUSE_APP_FILE` names, or the one that came with the package. */
export function deploymentLayer(env: NodeJS.ProcessEnv = process.env): Layer {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, "app.yml")) && dirname(folder) !== folder) folder = dirname(folder);
  const path = env.GATEHOUSE_APP_FILE || join(folder, "app.yml");
  if (!existsSync(path)) throw new UserError(`${path} does not exist. Check GATEHOUSE_APP_FILE.`);
  return { source: "the deployment's app.yml", content: readFileSync(path) };
}
