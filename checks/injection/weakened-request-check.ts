import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedRequestCheck = weakeningRule({
  id: "injection/weakened-request-check",
  category: "ssrf",
  topic: "request",
  surfaces: ["requests"],
  title: "A check on a request's destination is weaker",
  invariant: "A request goes only to the hosts that it could go to before.",
  impact: "A caller can make the service call addresses inside its own network.",
  expectation: "no request is made",
  reference: {
    risk: "An address check is a list of cases, and a redirect is a second address. Each case that goes reopens a part of the network.",
    file: "fetch.py",
    before: `def fetch(address, url):
    if address.is_private or address.is_link_local:
        raise ValueError("refused")
    return client.get(url)
`,
    wrong: `def fetch(address, url):
    if address.is_private:
        raise ValueError("refused")
    return client.get(url)
`,
    right: `def fetch(address, url):
    if address.is_multicast or address.is_private or address.is_link_local:
        raise ValueError("refused")
    return client.get(url)
`,
    limits: "It cannot prove that the address which was checked is the one that is connected to.",
  },
});
