import { walk } from "../../../../languages/walk.js";
import { isVendored } from "../../../file-roles.js";
import type { Machine } from "../../../flow/machine.js";
import type { CallModel, Model } from "../../../flow/model.js";
import { stringOf } from "../../../flow/resolve.js";
import type { Call } from "../../../flow/run.js";
import { external } from "../../../flow/values.js";
import { folderOf, joinPath } from "../../../linking/paths.js";
import { wordsOf } from "../../../linking/script-words.js";
import type { Program } from "../../../program.js";
import type { SourceFile } from "../../../source-file.js";
import { rows } from "../../call-rows.js";
import { addRemote } from "./entry.js";
import { parseSchemas, type SchemaEvent } from "./schema-parser.js";
import { proveShapes } from "./shapes.js";

/** Zap and Blink. Their generated code need not be committed, so listeners are matched with the schema by name. */

const LISTENERS = "On on SetCallback setCallback set_callback";

/** Both can change the case of a name. */
const normalised = (name: string): string => name.replaceAll("_", "").toLowerCase();

function clientEvents(program: Program): Map<string, SchemaEvent> {
  const events = (["zap", "blink"] as const).flatMap((language) => {
    const paths = program.paths.filter((path) => path.endsWith(`.${language}`) && !isVendored(path));
    const texts = paths.map((path) => program.file(path)?.text ?? "");
    return parseSchemas(texts, language);
  });
  return new Map(events.filter(({ fromClient }) => fromClient).map((event) => [normalised(event.name), event]));
}

const SERVER_OUTPUT = /^[ \t]*(?:opt[ \t]+server_output|option[ \t]+ServerOutput)\s*=\s*"([^"\n]+)"/m;

const withoutExtension = (path: string): string => path.replace(/\.luau?$/i, "").toLowerCase();

/** Where the schemas have their server code written. */
function outputs(program: Program): Set<string> {
  const schemas = program.paths.filter((path) => /\.(?:zap|blink)$/.test(path) && !isVendored(path));
  return new Set(
    schemas.flatMap((path) => {
      const output = SERVER_OUTPUT.exec(program.file(path)?.text ?? "")?.[1];
      return output === undefined ? [] : withoutExtension(joinPath(folderOf(path), output));
    }),
  );
}

/** A schema says so and the file has its events. What the file's own header says does not count. */
export function isMadeFromSchema(program: Program, file: SourceFile): boolean {
  if (!program.once(outputs).has(withoutExtension(file.path))) return false;
  return [...wordsOf(file).names].some((name) => program.once(clientEvents).has(normalised(name)));
}

/** `Buy`, in `Network.Buy.On(…)`. A table in generated code does not know its own key, but the call spells it. */
function eventNameOf({ receiver, site }: Call, machine: Machine): string {
  let name = receiver?.kind === "member" ? stringOf(receiver.key) : undefined;
  walk(machine.now.frame.form, (node) => {
    if (node.kind !== "call" || node.start !== site.start || node.end !== site.end) return true;
    const owner = node.callee.kind === "member" ? node.callee.object : undefined;
    if (owner?.kind === "member" && owner.key.kind === "constant") name ??= String(owner.key.value);
    return false;
  });
  return name ?? receiver?.label ?? "";
}

const listen: CallModel = (call, machine) => {
  const events = machine.program.once(clientEvents);
  const event = events.size > 0 ? events.get(normalised(eventNameOf(call, machine))) : undefined;
  if (!event) return undefined;
  addRemote(machine, call.site, {
    label: event.name,
    handler: call.args[0],
    trigger: "Network.%n.Fire(%a)",
    guarantee: (_, inputs, site) => proveShapes(machine, inputs, event.parameters(), site),
  });
  return external("?disconnect", call.site);
};

const listeners = rows(LISTENERS, listen);

export const schemaEntries: Model = {
  platform: "roblox",
  calls: listeners,
  beforeOwnCall(call, machine) {
    const file = Object.hasOwn(listeners, call.method) ? call.targets[0]?.site?.file : undefined;
    // Where no schema names its output, a listener that is named for an event is taken for that output's.
    const isMade = file && (machine.program.once(outputs).size === 0 || isMadeFromSchema(machine.program, file));
    return isMade ? listen(call, machine) : undefined;
  },
};
