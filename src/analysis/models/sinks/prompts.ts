import { operandsOf } from "../../flow/derive.js";
import { fieldOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { termsOf } from "../../flow/terms.js";
import type { Value } from "../../flow/values.js";
import { UNTRUSTED_LABEL } from "../../names.js";
import { phraseOf } from "../../words.js";
import { namedOperandsOf } from "../arguments.js";
import { itemsOf } from "../literals.js";

export const MODEL_CALL =
  /(?:completions|messages|responses)\.(?:create|stream|parse)$|^(?:ai|litellm|ollama|agents|pydantic_ai|strands|claude_\w+|@anthropic-ai\/[\w-]+|@openai\/agents)\.|(?:createMessage|create_message|\.sample|generate_?[cC]ontent|GenerativeModel|\.converse|SystemMessage)$/;

const SYSTEM_OPTION = /^(?:(?:append |custom )?system(?: prompt| instructions?| message)?|instructions)$/;

/** The parts of a call to a model that it takes as its operator's word. */
export function systemTextsOf(call: Call, operands: readonly [string, Value][]): Value[] {
  if (call.method === "SystemMessage") return operandsOf(call);
  const messages = operands
    .filter(([name]) => name === "messages" || name === "input")
    .flatMap(([, list]) => itemsOf(list));
  const fromOperator = messages.filter((message) =>
    /^(?:system|developer)$/.test(stringOf(fieldOf(message, "role")) ?? ""),
  );
  const options = operands.filter(([name]) => SYSTEM_OPTION.test(phraseOf(name))).map(([, value]) => value);
  return [...options, ...fromOperator.flatMap((message) => fieldOf(message, "content") ?? [])];
}

/** The system prompts of a call whose own text does not label what is pasted into them. */
export function systemPromptsAt(call: Call): { kind: string; value: Value }[] {
  const texts = MODEL_CALL.test(call.name) ? systemTextsOf(call, namedOperandsOf(call)) : [];
  const isLabelled = (text: Value): boolean => termsOf(text).some((part) => UNTRUSTED_LABEL.test(stringOf(part) ?? ""));
  return texts.filter((text) => !isLabelled(text)).map((value) => ({ kind: "prompt", value }));
}
