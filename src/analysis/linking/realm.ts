import { isPlaceFile, languageOf } from "../../languages/index.js";
import type { Platform } from "../flow/model.js";
import type { Program } from "../program.js";
import { foldersAbove, joinPath } from "./paths.js";
import { mountsOf, runContextOf } from "./rojo.js";

/** Where a Roblox script lives. Clients can read `client` and `replicated` scripts; the server can run the other two. */
export type Realm = "server" | "client" | "replicated";

type Names = readonly (readonly [RegExp, Realm])[];

const SERVICES: Names = [
  [/^Server(?:ScriptService|Storage)$/i, "server"],
  [/^(?:Starter(?:Gui|Pack|Player|PlayerScripts|CharacterScripts)|ReplicatedFirst)$/i, "client"],
  [/^(?:ReplicatedStorage|Workspace|Lighting)$/i, "replicated"],
];
const SIDES: Names = [
  [/^server(?:side|scripts|modules)?$/i, "server"],
  [/^(?:client(?:side|scripts|modules)?|localscripts?)$/i, "client"],
];
const SHARED: Names = [[/^(?:shared|common|replicated)$/i, "replicated"]];
const SUFFIXES: Names = [
  [/\.(?:server|legacy)\.\w+$/i, "server"],
  [/\.(?:client|local)\.\w+$/i, "client"],
];

const HEADER_LINES = 12;
/** `-- Path: ServerScriptService/Shop`, `-- Place in StarterGui`, `-- ReplicatedStorage > Modules`. */
const HEADER_PATH =
  /^[-/[=\s*]*(?:(?:path|location|parent|file|script|(?:place|put|located|lives|goes)[a-z ]{0,20})\b[:\s]{1,4})?(?:game\.)?(\w+)\s?(?:[/.>\\]|$)/i;
const SERVER_API = /\bOnServer(?:Event|Invoke)\b|\bDataStoreService\b|\bProcessReceipt\b/;
const CLIENT_API = /\.LocalPlayer\b|[:.](?:Fire|Invoke)Server\(/;

function realmNamed(table: Names, names: readonly string[]): Realm | undefined {
  for (const name of names) for (const [pattern, realm] of table) if (pattern.test(name)) return realm;
  return undefined;
}

/** The service decides who can read it. Within a replicated one, a `Client` folder says who runs it. */
function realmOfInstance(segments: readonly string[]): Realm | undefined {
  const realm = realmNamed(SERVICES, segments);
  return realm === "replicated" && realmNamed(SIDES, segments) === "client" ? "client" : realm;
}

function realmByProjects(program: Program, path: string): Realm | undefined {
  const realms = new Set(mountsOf(program, path).flatMap(({ instance }) => realmOfInstance(instance) ?? []));
  return realms.size > 1 ? "replicated" : [...realms][0];
}

/** A flat export spells the instance path in the file's name: `ServerScriptService.Shop.lua`. */
function realmByFolders(path: string): Realm | undefined {
  const folders = path.split(/[/.]/).slice(0, -2);
  return realmOfInstance(folders) ?? realmNamed(SIDES, folders) ?? realmNamed(SHARED, folders);
}

function realmByText(text: string): Realm | undefined {
  const comments = text.split("\n", HEADER_LINES).filter((line) => line.length < 200 && !/=[^=[]|\(["']/.test(line));
  const stated = realmNamed(
    SERVICES,
    comments.flatMap((line) =>
      /^\s*(?:--|\/\/)|^\s*\w+: /.test(line) ? (HEADER_PATH.exec(line.trim())?.[1] ?? []) : [],
    ),
  );
  const isServer = SERVER_API.test(text);
  if (stated && !(stated === "client" && isServer)) return stated;
  // A module that has both halves is required by both sides.
  if (isServer) return CLIENT_API.test(text) && /:Is(?:Server|Client)\(/.test(text) ? "replicated" : "server";
  return CLIENT_API.test(text) && !text.includes(":IsServer(") ? "client" : undefined;
}

const knownRealms = (): Map<string, Realm | undefined> => new Map();

/** From the surest sign to the least. Nothing where neither the layout nor the code says. */
export function realmOf(program: Program, path: string): Realm | undefined {
  const known = program.once(knownRealms);
  if (!known.has(path)) {
    const realm =
      realmNamed(SIDES, [runContextOf(program, path) ?? ""]) ??
      realmNamed(SUFFIXES, [path]) ??
      realmByProjects(program, path) ??
      realmByFolders(path) ??
      realmByText(program.file(path)?.text ?? "");
    known.set(path, realm);
  }
  return known.get(path);
}

/** The projects that hold a script or, with none, the place file or the folder above its services. */
function placesOf(program: Program, path: string): string[] {
  const projects = mountsOf(program, path).filter(({ instance }) => realmOfInstance(instance));
  if (projects.length > 0) return projects.map(({ project }) => project);
  const folders = path.split("/").slice(0, -1);
  const top = folders.findIndex((name) => realmNamed([...SERVICES, ...SIDES, ...SHARED], [name]));
  return [foldersAbove(path).find(isPlaceFile) ?? (top < 0 ? folders : folders.slice(0, top)).join("/")];
}

/** Whether two scripts run in one place. A repository can hold several. */
export function sharePlace(program: Program, first: string, second: string): boolean {
  const places = placesOf(program, first);
  return placesOf(program, second).some((place) => places.includes(place));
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
