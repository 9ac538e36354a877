import { operandsOf } from "../../flow/derive.js";
import { read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { external, isInput, NIL, type Value } from "../../flow/values.js";
import { importsAny } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { recordOf } from "../arguments.js";
import { originalOf } from "../decorators.js";
import { argumentOf, numberOf, resolved } from "../literals.js";
import { forced } from "../routing/framework.js";
import { isHandler } from "../routing/methods.js";
import { messageOf, perRun, requestPart } from "../routing/request.js";
import { returnsAnything, untilNext, untilReturn, type Hand, type Step } from "../routing/steps.js";
import { addRoute, addUse, newRouter, type Router } from "../routing/tree.js";
import { proveSegment } from "../routing/validation.js";

/** Chat bots. Whoever writes to one chooses the message, though the platform vouches for who sent it. */

const LIBRARY =
  /^(?:telegram|telebot|aiogram|pyrogram|telethon|discord|nextcord|disnake|slack_bolt|telegraf|grammy|node-telegram-bot-api|@slack\/bolt|botbuilder|tmi\.js)\b/;
const LISTENS =
  /^(?:\w+Handler|\w+_handler|on_\w+|on|onText|hears|command|slash_command|hybrid_command|action|callbackQuery|callback_query|inlineQuery|inline_query|message|event|listen|shortcut|view|start|onMessage)$/;
const NO_MESSAGE = /ready|error|^(?:on_)?(?:dis)?connect|debug|warn|polling|startup|shutdown/i;
const VOUCHED =
  "from from_user effective_user effective_chat chat chat_id author member guild user user_id message_id channel_id";
const PASSED_ALONG = /^(?:ack|say|respond|client|logger|bot|state|next|self)$/;

const botIn = (): { router?: Router; readonly handlers: Map<Value, Router["items"][number]> } => ({
  handlers: new Map(),
});

function routerIn(machine: Machine): Router {
  return (machine.stateOf(botIn).router ??= newRouter(machine, undefined, "scoped"));
}

const updateOf = (machine: Machine, site: Site): Value => perRun(machine, "update", () => messageOf(machine, site));

const hand: Hand = (machine, target) => {
  const { form, site } = originalOf(target) ?? target;
  const body = requestPart(machine, "body", site);
  const context = (): Value => recordOf(machine, "<context>", site, { args: body, match: body, matches: body });
  const args = form.params.map(({ variable: { name }, annotation }, position) => {
    if (PASSED_ALONG.test(name)) return external(`?${name}`, site);
    if (position === 0) return updateOf(machine, site);
    if (/^(?:context|ctx)$/.test(name)) return perRun(machine, "bot context", context);
    const value = read(machine, body, name, site);
    // A command's arguments are converted as their hints say.
    if (annotation?.kind === "name")
      proveSegment(machine, value, /^(?:int|float)$/.test(annotation.variable.name) ? "int" : "path", site);
    return value;
  });
  return { args };
};

const middleware = untilNext({ hand: (machine, { site }, next) => ({ args: [updateOf(machine, site), next] }) });

/** A wrapper's own name says nothing, so it goes by the function that it holds. */
function innermostName(handler: Value): string {
  const outer = originalOf(handler);
  const held =
    outer && outer.form.depth > 1
      ? outer.frame.slots.find((value) => value?.kind === "function" && value.form !== outer.form)
      : undefined;
  return (held?.kind === "function" ? held : outer)?.form.name.split(".").at(-1) ?? "";
}

function listen(machine: Machine, made: Call, given: Value, call: Call): void {
  const handler = forced(machine, given);
  const name = stringOf(made.args[0]) ?? innermostName(handler);
  if (NO_MESSAGE.test(name) || NO_MESSAGE.test(made.method)) return;
  const router = routerIn(machine);
  const verb = /command/i.test(made.method) ? "COMMAND" : "MESSAGE";
  addRoute(machine, router, { kind: "socket", verb, path: name, site: call.site, handler, hand });
  const added = router.items.at(-1);
  if (call.result && added) machine.stateOf(botIn).handlers.set(call.result, added);
}

/** In python-telegram-bot, a handler of every update in a group below zero runs before the rest, and stops them by raising. */
function addToGroup(machine: Machine, call: Call): void {
  const made = resolved(call.args[0] ?? NIL);
  const added = machine.stateOf(botIn).handlers.get(made);
  if (made.kind !== "result" || !added || !("route" in added) || (numberOf(argumentOf(call, 1, "group")) ?? 0) >= 0)
    return;
  if (!/\.(?:ALL|Update)$/.test(nameOf(made.call.args[0] ?? NIL))) return;
  const router = routerIn(machine);
  const step: Step = {
    value: added.route.handler,
    site: call.site,
    pass: untilReturn(hand, returnsAnything),
    phase: numberOf(argumentOf(call, 1, "group")),
  };
  router.items.splice(router.items.indexOf(added), 1);
  addUse(machine, router, { step, alone: hand });
}

export const botsModel: Model = {
  platform: "host",
  startsFrom: (outline) => importsAny(outline, LIBRARY) && [...outline.calls.keys()].some((name) => LISTENS.test(name)),
  afterCall(call, machine) {
    const { callee, name, method, run, targets, args, site } = call;
    if (run.kind === "entry" || targets.length > 0) return;
    if (method === "add_handler") addToGroup(machine, call);
    if (!LIBRARY.test(name) || method === "add_handler") return;
    const made = callee.kind === "result" ? callee.call : call;
    if (made.method !== "use" && !LISTENS.test(made.method)) return;
    const given = operandsOf(call).findLast((value) => value !== call.receiver && isHandler(forced(machine, value)));
    if (given && made.method !== "use") listen(machine, made, given, call);
    else if (given && args.length === 1)
      addUse(machine, routerIn(machine), { step: { value: given, site, pass: middleware }, alone: hand });
  },
  reads: Object.fromEntries(
    VOUCHED.split(" ").map((key) => [
      key,
      (owner: Value, machine: Machine, site: Site) => {
        const isBot = isInput(owner) && machine.now.run.entry?.kind === "socket" && machine.stateOf(botIn).router;
        return isBot ? perRun(machine, `sender ${key}`, () => external(`<request>.${key}`, site)) : undefined;
      },
    ]),
  ),
};
