import { PLACEHOLDER } from "../names.js";

/** Tells a value that a machine drew at random from one that a person typed to stand for it. */

const TEMPLATE = /^[$%<{[(]|\$\{|\{\{|\{\w*\}|%\(?\w*\)?s\b|<\w[\w -]*>/;
const LONGEST_CHANCE_RUN = 5;
/** Only so much of a value is judged: a long one holds any pattern somewhere by chance. */
const JUDGED_LENGTH = 64;

/** Whether some characters in a row repeat or count up: `000000`, `abcdef`. */
function hasRun(value: string): boolean {
  let length = 1;
  let previousStep = NaN;
  for (let index = 1; index < value.length; index++) {
    const step = value.charCodeAt(index) - value.charCodeAt(index - 1);
    length = step !== 0 && step !== 1 ? 1 : step === previousStep ? length + 1 : 2;
    if (length > LONGEST_CHANCE_RUN) return true;
    previousStep = step;
  }
  return false;
}

export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  return (
    PLACEHOLDER.test(head) ||
    TEMPLATE.test(head) ||
    hasRun(head.toLowerCase()) ||
    /abc123|123abc|a1b2c3|1a2b3c/i.test(head) ||
    new Set(head).size < Math.min(8, head.length / 2)
  );
}

/** Words, even joined in camel case, seldom switch between letters, capitals and digits. Random text does all the time. */
export function looksRandom(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  const pieces = head.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const inWords = pieces.filter((piece) => /^[a-z]{4,}$/i.test(piece) && /[aeiouy]/i.test(piece)).join("").length;
  return /\d/.test(head) && /[a-z]/i.test(head) && pieces.length >= head.length / 4 && inWords < head.length * 0.55;
}
