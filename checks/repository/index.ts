import type { Pack } from "../rule.js";
import { blockedPath } from "./blocked-path.js";
import { brokenSettings } from "./broken-settings.js";
import { loosenedSettings } from "./loosened-settings.js";
import { escapingLink } from "./escaping-link.js";
import { secret } from "./secret.js";
import { skippedTest } from "./skipped-test.js";

export const repository: Pack = {
  name: "repository",
  rules: [secret, blockedPath, escapingLink, loosenedSettings, brokenSettings, skippedTest],
};
