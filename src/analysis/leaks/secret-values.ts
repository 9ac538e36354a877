import { ancestryOf } from "../flow/classes.js";
import { findFact } from "../flow/facts.js";
import { nameOf, stringOf } from "../flow/resolve.js";
import { labelOf, termsOf } from "../flow/terms.js";
import { ANY_ELEMENT, type MemberValue, type ObjectValue, type Value } from "../flow/values.js";
import { isEnvironment, variableBehind } from "../models/environment.js";
import { descendsFrom } from "../models/schemas/python.js";
import { textsOf } from "../models/text/characters.js";
import { CONFIGURATION, isSecretName, isSecretVariable } from "../names.js";
import type { Program } from "../program.js";
import { siteOf, textOf } from "../source-file.js";
import { secretsLeftIn } from "./filtered-environment.js";
import type { Shown } from "./shown-values.js";

/** Knows a secret by where its value comes from. */

const SETTINGS = /^pydantic\w*\..*BaseSettings$/;

const variableNamedBy = (key: Value | undefined): string | undefined =>
  textsOf(key)
    .filter(isSecretVariable)
    .map((name) => `\`${name}\``)[0];

/** Pydantic fills these fields from the environment, and masks only those that are typed as secrets. */
function secretSettingOf({ bases: [type] }: ObjectValue): string | undefined {
  if (!descendsFrom(type, SETTINGS)) return undefined;
  const field = ancestryOf(type)
    .flatMap(({ class: definition }) =>
      (definition?.form.members ?? []).filter(
        (member) =>
          definition &&
          member.annotation &&
          !/Secret(?:Str|Bytes)|exclude/.test(textOf(siteOf(definition.frame.file, member))),
      ),
    )
    .find(({ name }) => isSecretVariable(name.toUpperCase()));
  return field && `the setting \`${field.name}\``;
}

/** The value of each variable in turn, as a loop over the environment gives it. */
function isEachVariable({ object, key }: MemberValue): boolean {
  if (isEnvironment(object))
    return key === ANY_ELEMENT
      ? object.site?.file.language !== "python"
      : key.kind !== "constant" && termsOf(key).includes(object);
  return /^os\.environ\.(?:items\(\)\.\*\.1|values\(\)\.\*)$/.test(
    `${nameOf(object)}.${key.kind === "constant" ? String(key.value) : "*"}`,
  );
}

function secretMember(value: MemberValue, { facts }: Shown, program: Program): string | undefined {
  if (isEachVariable(value)) return secretsLeftIn(program, facts);
  if (isEnvironment(value.object)) return variableNamedBy(value.key);
  // A key that a service has just made for the caller is the tool's answer, not the server's secret.
  const isOwn =
    isSecretName(stringOf(value.key) ?? "") &&
    CONFIGURATION.test(nameOf(value.object)) &&
    !termsOf(value).some(({ kind }) => kind === "result");
  return isOwn ? `\`${labelOf(value)}\`` : undefined;
}

/** What secret is shown, as a message names it. */
export function secretShown(shown: Shown, program: Program): string | undefined {
  const { value, facts } = shown;
  // On the path where it is unset there is nothing to show.
  if (value.marks !== 0 || findFact(facts, "false", value)) return undefined;
  if (value.kind === "object") return secretSettingOf(value);
  if (value.kind !== "member" && value.kind !== "result") return undefined;
  if (isEnvironment(value)) return "the whole environment";
  if (value.kind === "member") return secretMember(value, shown, program);
  return variableNamedBy(variableBehind(value));
}
