import { sourceModels, textModels } from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { archiveBomb } from "./archive-bomb.js";
import { archiveEscape } from "./archive-escape.js";
import { codeEvaluation } from "./code-evaluation.js";
import { customSink } from "./custom-sink.js";
import { fullTextQuery } from "./full-text-query.js";
import { optionInjection } from "./option-injection.js";
import { pathEscape } from "./path-escape.js";
import { shellCommand } from "./shell-command.js";
import { sqlInjection } from "./sql-injection.js";
import { ssrf } from "./ssrf.js";
import { unsafeDeserialization } from "./unsafe-deserialization.js";
import { weakenings } from "./weakenings.js";

export const injection: Pack = {
  name: "injection",
  rules: [
    shellCommand,
    optionInjection,
    pathEscape,
    sqlInjection,
    fullTextQuery,
    ssrf,
    codeEvaluation,
    unsafeDeserialization,
    archiveEscape,
    archiveBomb,
    customSink,
    ...weakenings,
  ],
  models: (settings) => [...sourceModels(settings), ...textModels],
};
