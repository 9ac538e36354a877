import { createHash } from "node:crypto";
import { sizeLimitReason, type Tree, type TreeEntry, type Unreadable } from "../analysis/tree.js";
import { isPlaceFile } from "../languages/index.js";
import { isLfsPointer } from "../languages/text.js";
import type { Limits } from "../settings/limits.js";
import type { Note, Review } from "./result.js";

const BATCH = 200;

interface Script {
  readonly place: string;
  readonly instance: string;
  readonly text: Buffer;
}

/** A tree in which place and model files are also folders of their scripts, so that nothing else need know of them. */
export class PlaceTree implements Tree {
  readonly entries: Map<string, TreeEntry>;
  /** The place files that could not be opened. */
  readonly problems = new Map<string, Unreadable>();
  private readonly scripts = new Map<string, Script>();

  private constructor(private readonly inner: Tree) {
    this.entries = new Map(inner.entries);
  }

  /** Opens the place files among `paths`. */
  static async open(inner: Tree, paths: Iterable<string>, limits: Limits): Promise<PlaceTree> {
    const tree = new PlaceTree(inner);
    const places = [...paths].filter((path) => isPlaceFile(path) && inner.entries.get(path)?.kind === "file");
    if (places.length === 0) return tree;
    const { readPlace, PlaceError } = await import("../languages/places/index.js");
    for (let start = 0; start < places.length; start += BATCH) {
      const batch = places.slice(start, start + BATCH);
      inner.read(batch, limits.placeBytes).forEach((bytes, index) => {
        const place = batch[index] as string;
        try {
          if (!Buffer.isBuffer(bytes)) throw new PlaceError(bytes.reason);
          if (isLfsPointer(bytes)) throw new PlaceError("is a Git LFS pointer");
          for (const { names, suffix, text } of readPlace(bytes, limits.unpackedPlaceBytes))
            tree.add(place, names, suffix, text);
        } catch (error) {
          if (!(error instanceof PlaceError)) throw error;
          tree.problems.set(place, { reason: error.message });
        }
      });
    }
    return tree;
  }

  read(paths: readonly string[], maxBytes: number): (Buffer | Unreadable)[] {
    const outer = paths.filter((path) => !this.scripts.has(path) && !isPlaceFile(path));
    const read = new Map(
      (outer.length > 0 ? this.inner.read(outer, maxBytes) : []).map((bytes, index) => [outer[index], bytes]),
    );
    return paths.map((path) => {
      // A place file's text is read as its scripts, not a second time as a whole.
      const bytes = read.get(path) ?? this.scripts.get(path)?.text ?? Buffer.alloc(0);
      return Buffer.isBuffer(bytes) && bytes.length > maxBytes ? sizeLimitReason(maxBytes) : bytes;
    });
  }

  /** Puts what was found in scripts back on the files that hold them. */
  relocate(review: Review): Review {
    const findings = review.findings.map((finding) => {
      const script = this.scripts.get(finding.path);
      const trace = finding.trace.map((step) => {
        const holder = this.scripts.get(step.path);
        return holder ? { ...step, path: holder.place, note: `${step.note} (in \`${holder.instance}\`)` } : step;
      });
      return script
        ? {
            ...finding,
            path: script.place,
            instance: script.instance,
            trace,
            anchor: undefined,
            replacement: undefined,
          }
        : { ...finding, trace };
    });
    const onHolder = <T extends Note>(entry: T): T => {
      const script = this.scripts.get(entry.path);
      if (!script) return entry;
      const reason = `holds ${script.instance}${entry.line ? `:${entry.line}` : ""}, which ${entry.reason}`;
      return { ...entry, path: script.place, line: undefined, reason };
    };
    return { ...review, findings, unreviewed: review.unreviewed.map(onHolder), notes: review.notes.map(onHolder) };
  }

  private add(place: string, names: readonly string[], suffix: string, text: Buffer): void {
    const stem = [place, ...names.map((name) => name.replace(/[/.]/g, "_"))].join("/");
    let path = stem + suffix;
    // Siblings can share a name.
    for (let copy = 2; this.entries.has(path); copy++) path = `${stem} (${copy})${suffix}`;
    this.scripts.set(path, { place, instance: names.join("."), text });
    this.entries.set(path, { id: createHash("sha256").update(text).digest("hex"), kind: "file" });
  }
}
