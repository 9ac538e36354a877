import type { MapReport } from "../review/map.js";
import type { Review } from "../review/result.js";
import { withinLimits } from "./analyst.js";
import { checked, SCHEMAS, type MapOptions, type ReviewOptions, type ScanOptions } from "./options.js";

export type { Confidence, Severity } from "../../checks/rule.js";
export { UserError } from "../errors.js";
export type { EntryPoint } from "../review/entry-points.js";
export type { Finding, Note, Reading, TraceStep, Uncovered, Unreviewed, Verdict } from "../review/result.js";
export type { MapOptions, MapReport, Review, ReviewOptions, ScanOptions };

/** What a change adds: the report of `gatehouse review --format json`. */
export async function review(options: ReviewOptions = {}): Promise<Review> {
  const { signal, onProgress, ...target } = checked(SCHEMAS.review, options);
  return (await withinLimits("review", target, { signal, onProgress })).review;
}

/** Every flaw in a folder or a commit: the report of `gatehouse scan --format json`. */
export async function scan(options: ScanOptions = {}): Promise<Review> {
  const { signal, onProgress, ...target } = checked(SCHEMAS.scan, options);
  return withinLimits("scan", target, { signal, onProgress });
}

/** The entry points of a folder or a commit, with their guards and effects: `gatehouse map --format json`. */
export async function map(options: MapOptions = {}): Promise<MapReport> {
  const { signal, onProgress, ...target } = checked(SCHEMAS.map, options);
  return withinLimits("map", target, { signal, onProgress });
}
