/** An instance in a place or model file, with only what a review needs of it. */
export interface Instance {
  readonly className: string;
  name: string;
  parent?: Instance;
  /** A script's source, or a StringValue's value. */
  text?: Buffer;
  /** Enum.RunContext: 0 legacy, 1 server, 2 client. */
  runContext?: number;
}

/** The property that holds an instance's text, by class. */
export const TEXT_PROPERTIES: ReadonlyMap<string, string> = new Map([
  ["Script", "Source"],
  ["LocalScript", "Source"],
  ["ModuleScript", "Source"],
  ["StringValue", "Value"],
]);

/** A place or model file that cannot be read. The message is worded to follow the file's name. */
export class PlaceError extends Error {}
