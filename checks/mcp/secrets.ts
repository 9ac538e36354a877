import { anyWord, phraseOf } from "../../src/analysis/words.js";

/** What the rules about leaks agree on. */

const SECRET = anyWord(
  "(?:password|passwd|passphrase|secret|(?:api|access|secret|private|signing|encryption|license) ?key)$",
  "(?:api|access|admin|master|refresh|auth|bearer|bot|oauth|personal|session|id|github|gh|gitlab|slack|app) token$",
  "^(?:auth|authorization) header$|^authorization$|connection string$|(?:database|db|postgres|mongo|mongodb|redis) ur[il]$",
);
/** Names that speak of a secret without holding it. */
const ABOUT_SECRET =
  /^(?:has|is|no|use|need|needs|with|include|show|missing|masked|redacted|hashed|encrypted|safe|display|example|invalid|requires?)\b|\b(?:masked|redacted|public|publishable)\b/;
/** Calls whose result shows all that they were given. Slicing and replacing may be masking, so they are not here. */
export const SHOWS_WHOLE =
  /^(?:stringify|dumps|dump|str|String|repr|dict|pformat|inspect|format|join|toString|trim|strip|copy|entries|items|values|vars|asdict|fromEntries|urlencode|quote|URL|URLSearchParams|encodeURIComponent|jsonify|json|json_response|(?:JSON|Json|Http|HTML|PlainText)?Response|TextContent|\w*(?:Error|Exception))$/;

export function isSecretName(name: string): boolean {
  const phrase = phraseOf(name);
  return SECRET.test(phrase) && !ABOUT_SECRET.test(phrase);
}

/** In the environment, a bare `TOKEN` or `KEY` at the end of a name is a credential too. */
export function isSecretVariable(name: string): boolean {
  return isSecretName(name) || (/(?:^|_)(?:TOKEN|PAT|PASS|DSN)$/.test(name) && !ABOUT_SECRET.test(phraseOf(name)));
}
