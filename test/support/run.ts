import { review } from "../../src/review/review.js";
import { scan } from "../../src/review/scan.js";
import { DEFAULT_SETTINGS, type Settings } from "../../src/settings/settings.js";
import { MemoryTree } from "./memory-tree.js";

export type Files = Record<string, string | Buffer>;

export const scanFiles = (files: Files, settings: Partial<Settings> = {}) =>
  scan(new MemoryTree(files), { settings: { ...DEFAULT_SETTINGS, ...settings } });

export const reviewFiles = (base: Files, head: Files, settings: Partial<Settings> = {}) =>
  review(new MemoryTree(base), new MemoryTree(head), { settings: { ...DEFAULT_SETTINGS, ...settings } });
