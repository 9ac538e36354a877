import { operandsOf, resultOf } from "../../flow/derive.js";
import type { CallModel, Model } from "../../flow/model.js";
import { isInput } from "../../flow/values.js";
import { rows } from "../call-rows.js";

/** String methods of all three languages. They matter only where untrusted data is among the operands. */

/** What these look for is not in what they give. */
const SEEKS = /^(?:replace|replaceAll|removeprefix|removesuffix)$/;

function text(passes: "whole" | "part"): CallModel {
  return (call, machine) => {
    const given = operandsOf(call).filter(isInput);
    const sought = SEEKS.test(call.method) && call.name.startsWith("?") ? call.args[0] : undefined;
    const carries = given.filter(
      (operand) => operand !== sought || operand === call.receiver || operand === call.args[1],
    );
    return given.length > 0 ? resultOf(machine, call, { carries, passes }) : undefined;
  };
}

const WHOLE =
  "tostring toString String str lower upper toLowerCase toUpperCase casefold trim strip trimStart trimEnd lstrip rstrip";
const PART = [
  "sub gsub gmatch match matchAll rep reverse split rsplit splitlines partition rpartition slice substring substr",
  "replace replaceAll format concat repeat padStart padEnd charAt normalize encode decode removeprefix removesuffix",
  "ljust rjust center zfill swapcase expandtabs format_map toLocaleLowerCase toLocaleUpperCase toWellFormed valueOf",
  "substitute safe_substitute getlist getAll getvalue",
  "title capitalize toFixed stringify dumps JSONEncode encodeURI encodeURIComponent decodeURI decodeURIComponent",
].join(" ");
const TESTS =
  "startsWith endsWith startswith endswith indexOf lastIndexOf findIndex localeCompare test isdigit isalnum isalpha isidentifier";

export const stringsModel: Model = {
  calls: {
    ...rows(WHOLE, text("whole")),
    ...rows(PART, text("part")),
    ...rows(TESTS, (call, machine) => resultOf(machine, call)),
  },
};
