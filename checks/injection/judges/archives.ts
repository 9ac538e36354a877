import { flowsInto, nameOf, optionAt, stringOf, termsOf, type Call, type Site } from "../../../src/analysis/index.js";

/** What is looked at before an archive is unpacked. */

/** The first test before the call that reads one of these members of anything. */
export function testOf(extraction: Call, members: RegExp): Site | undefined {
  return extraction.run.events.slice(0, extraction.index).find((event) => {
    if (event.kind === "call") return members.test(event.method);
    if (event.kind !== "test") return false;
    const terms = [
      ...termsOf(event.value),
      ...flowsInto(event.value, event, { keys: true }).flatMap(({ steps }) => steps),
    ];
    return terms.some((term) => term.kind === "member" && members.test(stringOf(term.key) ?? ""));
  })?.site;
}

/** Whether the library itself lets entries leave. Python's `zipfile`, `adm-zip` and `tar` do not, unless asked. */
export function trustsEntries(call: Call): boolean {
  if (call.name.startsWith("tar.")) return optionAt(call, "preservePaths") !== undefined;
  if (/^(?:zipfile|adm-zip)\b/.test(call.name) || stringOf(optionAt(call, "format") ?? call.args[2]) === "zip")
    return false;
  const filter = optionAt(call, "filter");
  return !filter || /fully_trusted/.test(stringOf(filter) ?? nameOf(filter));
}
