import { Nesting } from "../parse-error.js";
import { decodeText } from "../text.js";
import { BINARY_SIGNATURE, readBinaryPlace } from "./binary.js";
import { PlaceError, type Instance } from "./instance.js";
import { readXmlPlace } from "./xml.js";

export { PlaceError };

/** A script or a StringValue inside a place or model file. */
export interface Embedded {
  /** The names from the top of the file down to it. */
  readonly names: readonly string[];
  /** What its name would end in as a file: `.server.luau`. */
  readonly suffix: string;
  readonly text: Buffer;
}

const CLIENT_CONTEXT = 2;

function suffixOf({ className, runContext }: Instance): string {
  if (className === "StringValue") return ".txt";
  if (className === "ModuleScript") return ".luau";
  return className === "LocalScript" || runContext === CLIENT_CONTEXT ? ".client.luau" : ".server.luau";
}

function namesOf(instance: Instance): string[] {
  const names: string[] = [];
  for (let at: Instance | undefined = instance; at; at = at.parent) {
    if (names.push(at.name || at.className) > Nesting.limit)
      throw new PlaceError(`is nested deeper than the limit of ${Nesting.limit}`);
  }
  return names.reverse();
}

/** The content decides between the binary and the XML format, as it does in Studio. Throws `PlaceError`. */
export function readPlace(file: Buffer, maxUnpackedBytes: number): Embedded[] {
  const isBinary = file.toString("latin1", 0, BINARY_SIGNATURE.length) === BINARY_SIGNATURE;
  const instances = isBinary ? readBinaryPlace(file, maxUnpackedBytes) : readXmlPlace(decodeText(file));
  return instances.flatMap((instance) =>
    instance.text?.length ? [{ names: namesOf(instance), suffix: suffixOf(instance), text: instance.text }] : [],
  );
}
