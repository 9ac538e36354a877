import type { Settings } from "../../settings/settings.js";
import type { Value } from "../flow/values.js";
import { HOLE, piecesOf, templateOf } from "../models/text/pieces.js";
import { POINTER_FILE, POINTER_NAME, SCRATCH_FILE } from "../names.js";
import { isListed, phraseOf } from "../words.js";
import { ownNameOf } from "./concepts.js";

/** What a file is for, going by its name. */

/** The last part of a path: its text as far as it is known, or else what the program calls it. */
export function fileNameOf(path: Value): string {
  const last = templateOf(path).replace(/^.*[/\\]/s, "");
  const piece = piecesOf(path).at(-1);
  return last === HOLE && typeof piece === "object" ? ownNameOf(piece) : last.replaceAll(HOLE, "*");
}

export function isScratch(path: Value): boolean {
  return [path, ...piecesOf(path)].some((piece) =>
    SCRATCH_FILE.test(typeof piece === "string" ? piece : ownNameOf(piece)),
  );
}

/** Whether the file's own name, or the project's settings, say that it tells readers which data is live. */
export function isPointerFile(path: Value, { names }: Settings): boolean {
  const file = fileNameOf(path);
  return POINTER_FILE.test(file) || isListed(file, names.pointer) || isListed(ownNameOf(path), names.pointer);
}

/** The same, going also by what the program calls the path. */
export function isPointer(path: Value, settings: Settings): boolean {
  return (isPointerFile(path, settings) || POINTER_NAME.test(phraseOf(ownNameOf(path)))) && !isScratch(path);
}

/** Whether `path` is `root` or under it. */
export function isWithin(path: Value, root: Value): boolean {
  const pieces = piecesOf(path);
  return path === root || piecesOf(root).every((piece, index) => pieces[index] === piece);
}
