import picomatch from "picomatch";

/** A pattern as people type it: with backslashes, a leading `./` or `/`, or naming a folder. */
function spellings(glob: string): string[] {
  const plain = glob
    .trim()
    .replace(/\\(?![[\](){}*?!])/g, "/")
    .replace(/\\(?=\*)/g, "/")
    .replace(/^\.?\/+|\/+$/g, "");
  return plain ? [plain, `${plain}/**`] : [];
}

/** Tests paths against globs. A folder stands for all that is in it, and a pattern after `!` makes exceptions. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(spellings);
  const ignore = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => spellings(glob.slice(1)));
  if (wanted.length === 0) return () => false;
  const matches = picomatch(wanted, { dot: true, ignore, flags: "s" });
  return (path) => matches(path);
}
