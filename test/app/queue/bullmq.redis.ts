import { afterAll, describe, expect, test } from "vitest";
import { createLog } from "../../../src/app/log.js";
import { RedisQueue } from "../../../src/app/queue/redis.js";
import { startRedis } from "../../stand-in/processes.js";
import { until } from "../../stand-in/service.js";
import { job, nextClaim, queueContract } from "./contract.js";

const redis = await startRedis();
afterAll(redis.stop);

const open = (name: string, leaseMs: number, url = redis.url) =>
  RedisQueue.open({ url, name, leaseMs, log: createLog("silent") });

describe("the contract", () => queueContract(open));

test("while Redis is down a job is refused, and those from before are there when it returns", async () => {
  const queue = await open("outage", 1000);
  await queue.add(job("before"));
  await nextClaim(queue);
  await redis.daemon.stop();
  await expect(queue.add(job("during"))).rejects.toThrow();
  const refusal = await open("outage", 1000, redis.url.replace("//", "//:hunter2@")).catch(String);
  expect(refusal).toMatch(/Redis at 127\.0\.0\.1:\d+ cannot be used: .*ECONNREFUSED/);
  expect(refusal).not.toContain("hunter2");
  await redis.daemon.start();
  await until(() => queue.size().catch(() => 0));
  expect(await nextClaim(queue)).toMatchObject({ job: { payload: "before" }, attempt: 2 });
  await queue.close();
});
