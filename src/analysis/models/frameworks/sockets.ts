import { callValue } from "../../flow/call.js";
import type { Facts } from "../../flow/facts.js";
import { read } from "../../flow/heap.js";
import { detached, invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { constantOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { constant, external, input, NIL, type FunctionValue, type Value } from "../../flow/values.js";
import { REPLY_PARAMETER } from "../../names.js";
import { sameSite, type Site } from "../../source-file.js";
import { leading, recordOf } from "../arguments.js";
import { rows } from "../call-rows.js";
import { originalOf } from "../decorators.js";
import { argumentOf, optionOf } from "../literals.js";
import {
  adopt,
  build,
  each,
  forced,
  type Decorator,
  type Framework,
  type Method,
  type Routing,
} from "../routing/framework.js";
import { isHandler, stepsOf } from "../routing/methods.js";
import { pathOf } from "../routing/paths.js";
import { perRun, requestOf, requestPart } from "../routing/request.js";
import { untilNext, untilReturn, type Hand, type Step } from "../routing/steps.js";
import { addMount, addRoute, addUse, newRouter } from "../routing/tree.js";

/** Socket.IO and `ws`. A message's handler is made by its connection's, so that one runs first, as a step. */

const SOCKET = "<socket>";
const LIFECYCLE = /^(?:disconnect(?:ing)?|close|error|open|end|ping|pong|drain|connect_error)$/;

export function socketOf(machine: Machine, site: Site): Value {
  return perRun(machine, SOCKET, () => {
    const part = (name: string): Value => requestPart(machine, name, site);
    const fields = { headers: part("headers"), query: part("query"), auth: part("headers.auth"), url: part("url") };
    const handshake = recordOf(machine, "<request>", site, fields);
    return recordOf(machine, SOCKET, site, { handshake, request: requestOf(machine, site) });
  });
}

const connectionArguments: Hand = (machine, target) =>
  leading(machine, target, socketOf(machine, target.site), requestOf(machine, target.site));

/** The sender chooses every argument but the function that acknowledges it. */
function messageArguments(skipped: number): Hand {
  return (machine, target) => {
    const { form, site } = originalOf(target) ?? target;
    const args = form.params.map(({ variable: { name } }, index) => {
      if (index < skipped || REPLY_PARAMETER.test(name))
        return external(index < skipped ? `${SOCKET}.id` : "<response>", site);
      return index === skipped ? requestPart(machine, "body", site) : input("http", site, "request.body");
    });
    return { args };
  };
}

interface Listener {
  readonly site: Site;
  readonly event: string;
  readonly handler: Value;
  readonly facts: Facts;
}

/** The listeners that a run's connection handler has added. Absent once a message's handler is running. */
const listeners = new WeakMap<Run, Listener[]>();

function connectionStep(connection: FunctionValue, site: Site, event: string): Step {
  const pass: Step["pass"] = (machine) => {
    const { now } = machine;
    const { run, facts } = now;
    const added: Listener[] = [];
    listeners.set(run, added);
    invoke(machine, connection, connectionArguments(machine, connection), site);
    listeners.delete(run);
    const own = added.find((one) => sameSite(one.site, site) && one.event === event);
    run.handler = functionsOf(own?.handler ?? NIL).find(({ form }) => form === run.handler?.form) ?? run.handler;
    Object.assign(now, { facts: own?.facts ?? (now.live ? now.facts : facts), live: true });
  };
  return { value: connection, site: connection.site, pass };
}

const eventOf = ({ method, args }: Call): string => (method === "onAny" ? "*" : pathOf(args[0]));

/** The socket that a connection's handler is shown while loading, to learn which messages it listens for. */
function socketFramework(connection: FunctionValue): Framework {
  const listen: Method = (call, { machine, router }) => {
    const { site, receiver } = call;
    const [event, handler] = [eventOf(call), forced(machine, call.args.at(-1) ?? NIL)];
    if (!isHandler(handler) || LIFECYCLE.test(event)) return undefined;
    const steps = [connectionStep(connection, site, event)];
    addRoute(machine, router, {
      kind: "socket",
      verb: "MESSAGE",
      path: event,
      site,
      handler,
      steps,
      hand: messageArguments(0),
    });
    return receiver;
  };
  return { ...socketServer, methods: each("on once addListener addEventListener onAny", listen) };
}

function addConnection({ machine, router }: Routing, given: Value, site: Site, path: string, steps: Step[] = []): void {
  for (const handler of functionsOf(given)) {
    const own = newRouter(machine, undefined, "scoped");
    own.separator = " ";
    addMount(router, { router: own, path, site, steps });
    const hand: Hand = (running, target) => {
      listeners.set(running.now.run, []);
      return connectionArguments(running, target);
    };
    addRoute(machine, own, { kind: "socket", verb: "CONNECT", path: "", label: "", site, handler, hand });
    const socket = adopt({ machine, framework: socketFramework(handler), router: own }, external(SOCKET, site));
    build(machine, handler, leading(machine, handler, socket), site);
  }
}

export const onConnection: Method = ({ args: [event, given], site, receiver }, routing) => {
  const wanted = routing.framework.guessed ? /^connection$/ : /^connect(?:ion)?$/;
  const handler = given && forced(routing.machine, given);
  if (!wanted.test(stringOf(event) ?? "") || !isHandler(handler)) return undefined;
  addConnection(routing, handler, site, "");
  return receiver;
};

/** `app.ws("/feed", (socket, request) => …)` */
export function socketRoute(call: Call, routing: Routing, before: Step[] = []): Value | undefined {
  const handler = call.args.at(-1);
  if (call.args.length < 2 || !isHandler(handler)) return undefined;
  const steps = [...before, ...stepsOf(routing, call.args.slice(1, -1), call)];
  addConnection(routing, handler, call.site, pathOf(call.args[0]), steps);
  return call.receiver;
}

export const socketMiddleware = untilNext({
  hand: (machine, { site }, next) => ({ args: [socketOf(machine, site), next] }),
  errorFirst: true,
});

const verifyClient = untilNext({
  hand: (machine, { site }, next) => ({
    args: [
      recordOf(machine, "<request>", site, {
        req: requestOf(machine, site),
        origin: requestPart(machine, "headers.origin", site),
      }),
      next,
    ],
  }),
  accepts: ({ args: [verdict] }) => constantOf(verdict) !== false,
});

export const socketServer: Framework = {
  language: "typescript",
  routers:
    /^(?:socket\.io(?:\.(?:Server|Namespace|default))?|ws(?:\.\w+)?\.(?:WebSocket)?Server)\(\)(?:\.sockets|\.of\(\))?$/,
  order: "scoped",
  hand: connectionArguments,
  middleware: socketMiddleware,
  made(call, { machine, router }) {
    if (call.method === "of") router.prefix = pathOf(call.args[0]);
    const value = optionOf(call.args[0], "verifyClient");
    if (value) addUse(machine, router, { step: { value, site: call.site, pass: verifyClient } });
  },
  methods: {
    on: onConnection,
    use(call, routing) {
      for (const step of stepsOf(routing, call.args, call)) addUse(routing.machine, routing.router, { step });
      return call.receiver;
    },
  },
};

/** Within a run. A listener that a message's handler adds is run there and then. */
const listenInRun: CallModel = (call, machine) => {
  const { run, name, site, facts, receiver } = call;
  const [event, handler] = [eventOf(call), call.args.at(-1)];
  if (!run.entry || !name.startsWith(`${SOCKET}.`) || !isHandler(handler)) return undefined;
  const added = listeners.get(run);
  if (added) added.push({ site, event, handler, facts });
  else if (!LIFECYCLE.test(event))
    for (const target of functionsOf(handler))
      detached(machine, site, () => callValue(machine, target, messageArguments(0)(machine, target), site));
  return receiver;
};

export const socketsModel: Model = {
  platform: "host",
  calls: rows("on once addListener addEventListener onAny", listenInRun),
  // `socket.onmessage = handler` says the same as a call.
  onStore({ object: socket, key, value, site }, machine) {
    if (stringOf(key) !== "onmessage" || !nameOf(read(machine, socket, "on", site)).startsWith(SOCKET)) return;
    callValue(machine, read(machine, socket, "on", site), { args: [constant("message"), value] }, site, {
      receiver: socket,
    });
  },
};

/** python-socketio passes the session's id first. Flask-SocketIO passes only the message. */
function pythonEvent(call: Call, handler: Value, { machine, router }: Routing, site: Site): void {
  const event = stringOf(argumentOf(call, 0, "event")) ?? originalOf(handler)?.form.name ?? "";
  const isFlask = call.callee.kind === "member" && nameOf(call.callee.object).startsWith("flask");
  const hand = messageArguments(isFlask ? 0 : 1);
  if (LIFECYCLE.test(event)) return;
  const isConnect = event === "connect";
  const route = isConnect ? { verb: "CONNECT", path: "", label: "" } : { verb: "MESSAGE", path: event };
  addRoute(machine, router, { ...route, kind: "socket", site, handler, hand });
  const pass = untilReturn(hand, ({ value }) => constantOf(value) !== false);
  if (isConnect)
    addUse(machine, router, { step: { value: handler, site, pass }, applies: (verb) => verb !== "CONNECT" });
}

export const pythonSockets: Framework = {
  language: "python",
  routers: /^(?:socketio\.(?:Async)?Server|flask_socketio\.SocketIO)\(\)$/,
  order: "scoped",
  hand: messageArguments(1),
  middleware: socketMiddleware,
  methods: each("on on_event", (call, routing) => {
    const handler = argumentOf(call, 1, "handler");
    if (isHandler(handler)) pythonEvent(call, handler, routing, call.site);
    return isHandler(handler) ? NIL : undefined;
  }),
  decorators: each<Decorator>("on event", pythonEvent),
};
