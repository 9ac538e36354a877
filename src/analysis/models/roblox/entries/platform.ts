import type { Machine } from "../../../flow/machine.js";
import type { CallModel, Model } from "../../../flow/model.js";
import { candidatesOf, functionsOf, stringOf } from "../../../flow/resolve.js";
import type { Entry } from "../../../flow/run.js";
import { CALLER, constant, external, input, type Value } from "../../../flow/values.js";
import type { Site } from "../../../source-file.js";
import { rows } from "../../call-rows.js";
import { addRemote, caller, register } from "./entry.js";
import { packetRemote } from "./luau-libraries.js";
import { instanceNameOf, originOf } from "./origin.js";
import { isMadeFromSchema } from "./schema-files.js";

/** The ways in that Roblox itself provides. */

interface Signal {
  readonly kind: string;
  readonly trigger: string;
  /** The handler's arguments, given the instance that has the signal. */
  readonly args: (site: Site, machine: Machine, owner: Value) => Value[];
}

const byPlayer = (site: Site): Value[] => [caller("player", site)];

function text(site: Site, machine: Machine): Value {
  const subject = input("chat", site);
  for (const name of ["typed", "string", "length-bound"]) machine.prove({ name, subject, site });
  return subject;
}

/** `Chatted` passes no player: the speaker is the one whose signal it is. */
function bySpeaker(site: Site, machine: Machine, speaker: Value): Value[] {
  speaker.marks |= CALLER;
  // Who they are may have been asked before the listener was connected.
  for (const name of ["UserId", "userId", "Name"]) {
    const known = speaker.cells?.get(name)?.member;
    if (known) known.marks |= CALLER;
  }
  return [text(site, machine)];
}

const PROMPT: Signal = { kind: "prompt", trigger: "fireproximityprompt(%n)", args: byPlayer };
const CLICK: Signal = { kind: "click", trigger: "fireclickdetector(%n)", args: byPlayer };
const TOUCH: Signal = {
  kind: "touch",
  trigger: "firetouchinterest(character.PrimaryPart, %n, 0)",
  args: (site) => [caller("hit", site)],
};
const CHAT: Signal = { kind: "chat", trigger: "TextChannel:SendAsync(%a)", args: bySpeaker };
const CHAT_COMMAND: Signal = { ...CHAT, args: (site, machine) => [caller("source", site), text(site, machine)] };

const SIGNALS = new Map<string, Signal>([
  ["Triggered", PROMPT],
  ["TriggerEnded", PROMPT],
  ["PromptButtonHoldEnded", PROMPT],
  ["PromptTriggered", { ...PROMPT, args: (site) => [external("?prompt", site), ...byPlayer(site)] }],
  ["MouseClick", CLICK],
  ["RightMouseClick", CLICK],
  ["DragStart", CLICK],
  ["DragEnd", CLICK],
  ["Touched", TOUCH],
  ["TouchEnded", TOUCH],
  ["Chatted", CHAT],
]);

function addRaw(machine: Machine, site: Site, remote: Value, handler: Value, method: string): void {
  // Generated code only unpacks what its schema describes.
  if (isMadeFromSchema(machine.program, site.file)) return;
  const raw = { label: instanceNameOf(remote), trigger: `%n:${method}(%a)`, instance: remote };
  addRemote(machine, site, { ...(packetRemote(originOf(remote)) ?? raw), handler });
}

function addPurchase(machine: Machine, kind: string, at: Pick<Entry, "label" | "site" | "handler">): void {
  const bind: Entry["bind"] = (_, { site }) => ({
    args:
      kind === "receipt"
        ? [caller("receipt", site)]
        : [caller("userId", site), external("?productId", site), external("?purchased", site)],
  });
  machine.addEntry({ ...at, kind, surface: "receipts", bind });
}

/** Whether `signal` is one that a client can set off, in which case `handler` is now an entry point. */
function listen(machine: Machine, site: Site, signal: Value, handler: Value): boolean {
  if (signal.kind !== "member") return false;
  const name = stringOf(signal.key) ?? "";
  const owner = signal.object;
  // A TextChatCommand has a `Triggered` too, which passes the text as well.
  const command =
    name === "Triggered" &&
    functionsOf(handler).some(({ form }) => form.params[1]?.variable.name && !form.params[1].rest);
  const known = command ? CHAT_COMMAND : SIGNALS.get(name);
  if (known) {
    register(machine, {
      kind: known.kind,
      surface: "remotes",
      label: known === CHAT ? name : instanceNameOf(owner),
      site,
      handler,
      details: { trigger: known.trigger },
      bind: (_, target) => ({ args: known.args(target.site, machine, owner) }),
    });
  } else if (name === "OnServerEvent") addRaw(machine, site, owner, handler, "FireServer");
  else if (name === "PromptProductPurchaseFinished")
    addPurchase(machine, "product-prompt", { label: name, site, handler });
  else return false;
  return true;
}

/** `signal:Connect(handler)`, or a maid's `trove:Connect(signal, handler)`. */
const connect: CallModel = ({ receiver, args, site }, machine) => {
  const [signal, handler] = args.length > 1 ? args : [receiver, args[0]];
  if (!signal || !handler) return undefined;
  const listening = [signal, ...candidatesOf(signal)].some((value) => listen(machine, site, value, handler));
  return listening ? external("?connection", site) : undefined;
};

const onServer =
  (answer: boolean): CallModel =>
  ({ name, site }) =>
    name.includes("RunService") ? constant(answer, site) : undefined;

export const platformEntries: Model = {
  platform: "roblox",
  calls: {
    ...rows("Connect connect Once ConnectParallel", connect),
    BindReceiptHandler({ args: [, handler], site, method }, machine) {
      if (handler) addPurchase(machine, "receipt", { label: method, site, handler });
      return external("?connection", site);
    },
    IsServer: onServer(true),
    IsClient: onServer(false),
  },
  onStore({ object, key, value, site }, machine) {
    const name = key.kind === "constant" ? key.value : undefined;
    if (name === "OnServerInvoke") addRaw(machine, site, object, value, "InvokeServer");
    // A module may have a function of its own by that name.
    if (name === "ProcessReceipt" && object.kind !== "object")
      addPurchase(machine, "receipt", { label: name, site, handler: value });
  },
};
