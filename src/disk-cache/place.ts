import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { UserError } from "../errors.js";

type Environment = Readonly<Record<string, string | undefined>>;

export interface CachePlace {
  readonly folder: string;
  readonly maxBytes: number;
}

const DEFAULT_MIB = 256;

/** Nothing where the cache is turned off. */
export function cacheIn(folder: string, { GATEHOUSE_DISK_CACHE_MIB: text }: Environment): CachePlace | undefined {
  const mebibytes = text ? Number(text) : DEFAULT_MIB;
  if (!(mebibytes >= 0 && Number.isFinite(mebibytes)))
    throw new UserError(`GATEHOUSE_DISK_CACHE_MIB must be a number, or 0 for no cache, not "${text ?? ""}".`);
  return mebibytes > 0 ? { folder, maxBytes: mebibytes * 2 ** 20 } : undefined;
}

/** The cache of the person who runs a command. */
export function usersCache(env: Environment): CachePlace | undefined {
  const { GATEHOUSE_CACHE_DIR: named, XDG_CACHE_HOME, LOCALAPPDATA, HOME } = env;
  if (named && !isAbsolute(named)) throw new UserError(`GATEHOUSE_CACHE_DIR must be an absolute path, not "${named}".`);
  const caches = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && join(HOME, ".cache")].find((path) => path && isAbsolute(path));
  const folder = named || (caches && join(caches, "gatehouse", "analysis"));
  return folder ? cacheIn(folder, env) : undefined;
}

const realPathOf = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));

/** A change could commit its own entries to a cache that lies in its tree, by that path or through a link. */
export function liesIn(folder: string, tree: string): boolean {
  const root = realPathOf(resolve(tree));
  const way = relative(root, realPathOf(folder));
  const isInside = way.split(sep)[0] !== ".." && !isAbsolute(way);
  return isInside || (dirname(folder) !== folder && liesIn(dirname(folder), tree));
}
