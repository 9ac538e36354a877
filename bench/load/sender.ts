// Posts deliveries and times their answers. It is a process of its own, because the stand-in's thread stops for every
// git process that it starts, and that wait is not the server's.
import { timedPost, type Post } from "../../test/stand-in/webhooks.js";

process.on("message", ({ id, post }: { id: number; post: Post }) => {
  void timedPost(post).then((answer) => process.send?.({ id, answer }));
});
// Node loads fetch on first use.
await fetch("data:,");
process.send?.("ready");
