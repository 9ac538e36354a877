import { resultOf } from "../../flow/derive.js";
import { proveAmong, proveOf } from "../../flow/guards.js";
import { read, write } from "../../flow/heap.js";
import type { CallModel, Model } from "../../flow/model.js";
import { input, isInput, NIL } from "../../flow/values.js";
import { answer, only, passThrough, rows } from "../call-rows.js";
import { primitiveShape } from "./entries/shapes.js";

/** The origin of what a client answers to `InvokeClient`. */
export const CLIENT_ANSWER = "invoke-client";

/** A table can imitate an instance's fields, but functions do not cross a remote: one of these would throw on it. */
const INSTANCE_METHOD =
  /^(?:Is(?:A|DescendantOf|AncestorOf)|FindFirst\w+|WaitForChild|Get(?:Attribute|Children|Descendants|Pivot|FullName)|HasTag|Clone)$/;

const member: CallModel = ({ receiver, args: [name], site }, machine) =>
  receiver && name && read(machine, receiver, name, site);

/** The player or model that an untrusted instance or id stands for is as untrusted as it is. */
const standsFor: CallModel = (call, machine) =>
  resultOf(machine, call, { carries: call.args.filter(isInput), passes: "whole", always: ["Instance"] });

/** Each read of a client's buffer is one more of its arguments. */
const readBuffer: CallModel = ({ args: [bytes], method, index, site }, machine) => {
  if (!bytes || !isInput(bytes)) return undefined;
  const subject = read(machine, bytes, `${method}_${index}`, site);
  for (const name of primitiveShape(method.replace("read", "")).facts) machine.prove({ name, subject, site });
  return subject;
};

/** Instances: attributes are members, so that a value stored in one is followed like any other. */
export const instancesModel: Model = {
  platform: "roblox",
  calls: {
    ...rows("GetAttribute FindFirstChildOfClass FindFirstChildWhichIsA", member),
    ...rows(
      "FindFirstAncestor FindFirstAncestorOfClass FindFirstAncestorWhichIsA",
      ({ receiver, site }, machine) => receiver && read(machine, receiver, "Parent", site),
    ),
    SetAttribute({ receiver, args: [name, value = NIL], site }, machine) {
      if (receiver && name) write(machine, receiver, name, value, site);
      return NIL;
    },
    ...rows("GetPlayerFromCharacter GetPlayerByUserId", (call, machine) =>
      call.args.some(isInput) ? standsFor(call, machine) : undefined,
    ),
    ...rows("new lookAt Angles fromRGB", only(["Vector3", "Vector2", "CFrame", "Color3"], passThrough())),
    ...rows(
      "Raycast Spherecast Blockcast GetPartBoundsInRadius GetPartBoundsInBox GetPartsInPart HasTag DistanceFromCharacter",
      answer,
    ),
    ...rows("RequestAsync GetAsync PostAsync", only(["game.HttpService"], answer)),
    ...rows("readi8 readu8 readi16 readu16 readi32 readu32 readf32 readf64 readstring", readBuffer),
    InvokeClient: (call) => input(CLIENT_ANSWER, call.site),
  },
  afterCall({ receiver, method, site, targets }, machine) {
    if (!receiver || !isInput(receiver) || targets.length > 0 || !INSTANCE_METHOD.test(method)) return;
    for (const name of ["typed", "Instance"]) proveOf(machine, receiver, { name, site });
  },
  judge(test, holds, machine, site) {
    if (!holds || test.kind !== "result") return;
    const { method, receiver, args } = test.call;
    const [inner, outer] = method === "IsAncestorOf" ? [args[0], receiver] : [receiver, args[0]];
    if ((method === "IsDescendantOf" || method === "IsAncestorOf") && inner && outer)
      proveAmong(machine, inner, outer, site);
  },
};
