import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import type { Exchange } from "./github.js";

type Schema = Record<string, unknown>;
type Content = { $ref?: string; content?: Record<string, { schema?: Schema } | undefined> };

interface Description {
  paths: Record<
    string,
    | Record<
        string,
        | {
            parameters?: { $ref?: string; name?: string }[];
            requestBody?: Content;
            responses: Record<string, Content | undefined>;
          }
        | undefined
      >
    | undefined
  >;
  components: { schemas: Schema; parameters: Record<string, { name: string }>; responses: Record<string, Content> };
}

/** Makes OpenAPI's dialect JSON Schema, in which a field that is not described is an error. */
function converted(node: unknown, partial: boolean): unknown {
  if (Array.isArray(node)) return node.map((item) => converted(item, partial));
  if (typeof node !== "object" || node === null) return node;
  const { nullable, properties, required, oneOf, allOf, anyOf = oneOf, ...rest } = node as Schema;
  // Each part would refuse the fields of the others.
  if (allOf) return {};
  const schema = Object.fromEntries(
    Object.entries(rest)
      .filter(([key]) =>
        ["$ref", "type", "enum", "items", "maxItems", "maxLength", "additionalProperties"].includes(key),
      )
      .map(([key, value]) => [key, converted(value, partial)]),
  );
  if (anyOf) schema.anyOf = converted(anyOf, partial);
  if (required && !partial) schema.required = required;
  if (properties) {
    schema.properties = convertedEach(properties as Schema, partial);
    if (rest.type) schema.additionalProperties ??= false;
  }
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

function convertedEach(schemas: Schema, partial: boolean) {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, converted(schema, partial)]));
}

/** Compares traffic with GitHub's OpenAPI description. A request must be whole; a reply may leave fields out.
 * Schemas that are made with `allOf` are not compared. */
export function mismatchesIn(exchanges: Exchange[], descriptionFile: string) {
  const { paths, components }: Description = JSON.parse(readFileSync(descriptionFile, "utf8"));
  const last = (reference: string) => reference.split("/").at(-1)!;
  const validators = new Map<Content, (value: unknown) => string[]>();
  const validate = (described: Content, value: unknown, partial: boolean) => {
    const schema = (described.$ref ? components.responses[last(described.$ref)] : described)?.content?.[
      "application/json"
    ]?.schema;
    if (!schema || value === undefined) return [];
    if (!validators.has(described)) {
      const root = {
        ...(converted(schema, partial) as Schema),
        components: { schemas: convertedEach(components.schemas, partial) },
      };
      const check = new Ajv({ strict: false, allErrors: true, validateSchema: false, logger: false }).compile(root);
      validators.set(described, (data) =>
        check(data)
          ? []
          : check.errors!.map(
              ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
            ),
      );
    }
    return validators.get(described)!(
      JSON.parse(JSON.stringify(value, (_, it) => (typeof it === "bigint" ? Number(it) : it))),
    );
  };

  const mismatches = exchanges.flatMap(({ route, url, body, status, reply }) => {
    if (route === "git" || route === "POST /graphql" || status < 200 || status >= 300) return [];
    const [method = "", path = ""] = route.split(" ");
    const operation = paths[path]?.[method.toLowerCase()];
    const response = operation?.responses[status];
    if (!response) return [`${route}: no such operation, or it never answers ${status}`];
    const parameters = (operation.parameters ?? []).map(({ $ref, name }) =>
      $ref ? components.parameters[last($ref)]!.name : name,
    );
    return [
      ...[...new URLSearchParams(url.split("?")[1]).keys()]
        .filter((name) => !parameters.includes(name))
        .map((name) => `query ${name}`),
      ...validate(operation.requestBody ?? {}, body, false).map((fault) => `request ${fault}`),
      ...validate(response, reply, true).map((fault) => `reply ${fault}`),
    ].map((fault) => `${route}: ${fault}`);
  });
  // GitHub gives an outdated comment a null line, which its description does not allow for.
  return [...new Set(mismatches)].filter((mismatch) => !/comments.*: reply \S*\/line must be integer/.test(mismatch));
}
