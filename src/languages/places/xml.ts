import { SaxesParser } from "saxes";
import { PlaceError, TEXT_PROPERTIES, type Instance } from "./instance.js";

/** Studio writes control characters, raw or as references, which XML forbids and no script depends on. */
const TOLERATED = /disallowed character|malformed character entity/;

export function readXmlPlace(xml: string): Instance[] {
  const instances: Instance[] = [];
  const sharedStrings = new Map<string, Buffer>();
  const references: [Instance, string][] = [];
  const open: { name: string; attributes: Record<string, string | undefined> }[] = [];
  let current: Instance | undefined;
  let text = "";
  const parser = new SaxesParser();
  parser.on("error", ({ message }) => {
    if (!TOLERATED.test(message)) throw new PlaceError(`is not well-formed XML, at line ${parser.line}`);
  });
  parser.on("opentag", (tag) => {
    if (open.length === 0 && tag.name !== "roblox") throw new PlaceError("is not a Roblox place or model");
    open.push(tag);
    text = "";
    if (tag.name === "Item")
      instances.push((current = { className: tag.attributes.class ?? "", name: "", parent: current }));
  });
  for (const event of ["text", "cdata"] as const) parser.on(event, (chunk) => (text += chunk));
  parser.on("closetag", ({ name, attributes }) => {
    open.pop();
    if (name === "Item") current = current?.parent;
    else if (open.at(-1)?.name === "SharedStrings")
      sharedStrings.set(attributes.md5 ?? "", Buffer.from(text, "base64"));
    else if (current && open.at(-1)?.name === "Properties") {
      if (attributes.name === "Name") current.name = text;
      else if (attributes.name === "RunContext") current.runContext = Number(text);
      else if (attributes.name !== TEXT_PROPERTIES.get(current.className)) return;
      else if (name === "SharedString") references.push([current, text]);
      else current.text = Buffer.from(text, name === "BinaryString" ? "base64" : "utf8");
    }
  });
  parser.write(xml).close();
  for (const [instance, key] of references) instance.text = sharedStrings.get(key);
  return instances;
}
