import { flowsInto } from "../../../src/analysis/flow/flows.js";
import { nameOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Call } from "../../../src/analysis/flow/run.js";
import { termsOf } from "../../../src/analysis/flow/terms.js";
import { optionOf } from "../../../src/analysis/models/sinks/catalogue.js";
import type { Site } from "../../../src/analysis/source-file.js";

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
  if (call.name.startsWith("tar.")) return optionOf(call, "preservePaths") !== undefined;
  if (/^(?:zipfile|adm-zip)\b/.test(call.name) || stringOf(optionOf(call, "format") ?? call.args[2]) === "zip")
    return false;
  const filter = optionOf(call, "filter");
  return !filter || /fully_trusted/.test(stringOf(filter) ?? nameOf(filter));
}
