import { isPlaceFile, languageOf } from "../../languages/index.js";
import { isVendored } from "../file-roles.js";
import type { Platform } from "../flow/model.js";
import type { Program } from "../program.js";
import type { SourceFile } from "../source-file.js";
import { resolveImport, specifiersOf } from "./imports.js";
import { foldersAbove, isRecord, joinPath, readJson } from "./paths.js";
import { mountsOf, runContextOf } from "./rojo.js";
import { mayRequire, wordsOf } from "./script-words.js";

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

const SERVER_API = ["OnServerEvent", "OnServerInvoke", "DataStoreService", "ProcessReceipt"];
const CLIENT_API = ["LocalPlayer", "FireServer", "InvokeServer"];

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

function realmByCalls(file: SourceFile | undefined): Realm | undefined {
  if (!file || ![...SERVER_API, ...CLIENT_API].some((name) => file.text.includes(name))) return undefined;
  const { names, strings } = wordsOf(file);
  const isServer = SERVER_API.some((name) => names.has(name)) || strings.has("DataStoreService");
  const isClient = CLIENT_API.some((name) => names.has(name));
  // A module that has both halves is required by both sides.
  if (isServer) return isClient && (names.has("IsServer") || names.has("IsClient")) ? "replicated" : "server";
  return isClient && !names.has("IsServer") ? "client" : undefined;
}

function realmByLayout(program: Program, path: string): Realm | undefined {
  return (
    realmNamed(SIDES, [runContextOf(program, path) ?? ""]) ??
    realmNamed(SUFFIXES, [path]) ??
    realmByProjects(program, path) ??
    realmByFolders(path)
  );
}

function serverScripts(program: Program): SourceFile[] {
  const paths = program.paths.filter((path) => languageOf(path) === "luau" && !isVendored(path));
  program.preload(paths);
  return paths
    .flatMap((path) => program.file(path) ?? [])
    .filter((file) => (realmByLayout(program, file.path) ?? realmByCalls(file)) === "server");
}

/** A module that the server requires runs there, whatever else it mentions. */
function realmByCode(program: Program, path: string): Realm | undefined {
  const realm = realmByCalls(program.file(path));
  return realm === "client" && program.once(serverScripts).some((file) => mayRequire(file, path))
    ? "replicated"
    : realm;
}

const knownRealms = (): Map<string, Realm | undefined> => new Map();

/** From the surest sign to the least. Nothing where neither the layout nor the code says: comments do not count. */
export function realmOf(program: Program, path: string): Realm | undefined {
  const known = program.once(knownRealms);
  if (!known.has(path)) known.set(path, realmByLayout(program, path) ?? realmByCode(program, path));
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

const robloxConfigs = (): Map<string, boolean> => new Map();

/** With no `tsconfig.json` to go by: whether it lies in the source folder of a package that the compiler builds. */
function isBuiltByRobloxTs(program: Program, path: string): boolean {
  const folder = foldersAbove(path).find((one) => program.has(joinPath(one, "default.project.json")));
  if (folder === undefined || !path.startsWith(`${joinPath(folder, "src")}/`)) return false;
  return ["package.json", "default.project.json"].some((name) =>
    /"roblox-ts"|["/]@rbxts["/]/.test(program.file(joinPath(folder, name))?.text ?? ""),
  );
}

/** Whether the nearest `tsconfig.json` takes its types from roblox-ts. */
function isInRobloxProject(program: Program, path: string): boolean {
  const config = foldersAbove(path)
    .map((folder) => joinPath(folder, "tsconfig.json"))
    .find((candidate) => program.has(candidate));
  if (config === undefined) return isBuiltByRobloxTs(program, path);
  const known = program.once(robloxConfigs);
  if (!known.has(config)) {
    const { compilerOptions: options, extends: parents } = readJson(program, config);
    const sources = [parents, ...(isRecord(options) ? [options.typeRoots, options.types] : [])].flat();
    known.set(
      config,
      sources.some((source) => typeof source === "string" && /(?:^|\/)@rbxts\b/.test(source)),
    );
  }
  return known.get(config) === true;
}

/** Luau is Roblox code, and so is TypeScript for roblox-ts, which can import only packages that have a scope. */
export function platformOf(program: Program, path: string): Platform {
  if (languageOf(path) === "luau") return "roblox";
  const file = /\.tsx?$/i.test(path) ? program.file(path) : undefined;
  const isInProject = /\.tsx?$/i.test(path) && isInRobloxProject(program, path);
  if (!isInProject && !file?.text.includes("@rbxts")) return "host";
  if (!file) return "roblox";
  const specifiers = specifiersOf(program, file);
  const isHostPackage = (name: string): boolean =>
    (name.startsWith("node:") || /^[a-z][\w.-]*$/.test(name)) && resolveImport(program, file, name) === undefined;
  const isRoblox = isInProject || specifiers.some((name) => name.startsWith("@rbxts/"));
  return isRoblox && !specifiers.some(isHostPackage) ? "roblox" : "host";
}
