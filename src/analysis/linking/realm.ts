import { languageOf } from "../../languages/index.js";
import type { Platform } from "../flow/model.js";
import type { Program } from "../program.js";
import { foldersAbove, joinPath } from "./paths.js";
import { instancePathsOf } from "./rojo.js";

/** Where a Roblox script lives. Clients can read `client` and `replicated` scripts; the server can run the other two. */
export type Realm = "server" | "client" | "replicated";

const REALM_FOLDERS: readonly (readonly [RegExp, Realm])[] = [
  [/^(?:server|serverscriptservice|serverstorage)$/i, "server"],
  [/^(?:client|starter(?:gui|pack|player|playerscripts|characterscripts)|replicatedfirst)$/i, "client"],
  [/^(?:shared|common|replicatedstorage)$/i, "replicated"],
];

function realmOfSegments(segments: readonly string[]): Realm | undefined {
  for (const segment of segments) for (const [pattern, realm] of REALM_FOLDERS) if (pattern.test(segment)) return realm;
  return undefined;
}

/** Nothing where neither the layout nor the code says. */
export function realmOf(program: Program, path: string): Realm | undefined {
  const suffix = /\.(server|client)\.\w+$/i.exec(path)?.[1]?.toLowerCase() as Realm | undefined;
  const mounted = instancePathsOf(program, path)
    .map((segments) => realmOfSegments(segments.slice(0, 1)))
    .find((realm) => realm);
  const byLayout = suffix ?? mounted ?? realmOfSegments(path.split("/").slice(0, -1).reverse());
  if (byLayout) return byLayout;
  const text = program.file(path)?.text ?? "";
  if (/\bOnServer(?:Event|Invoke)\b|\bDataStoreService\b|\bProcessReceipt\b/.test(text)) return "server";
  return /\bLocalPlayer\b|:(?:Fire|Invoke)Server\b/.test(text) ? "client" : undefined;
}

/** Luau is Roblox code, and so is TypeScript in a roblox-ts project. */
export function platformOf(program: Program, path: string): Platform {
  const language = languageOf(path);
  if (language !== "typescript") return language === "luau" ? "roblox" : "host";
  if (!/\.tsx?$/i.test(path)) return "host";
  const config = foldersAbove(path)
    .map((folder) => joinPath(folder, "tsconfig.json"))
    .find((candidate) => program.has(candidate));
  return [config, path].some((candidate) => candidate && /["'/]@rbxts\b/.test(program.file(candidate)?.text ?? ""))
    ? "roblox"
    : "host";
}
