import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { afterAll, describe, expect, test } from "vitest";
import { SqliteQueue } from "../../../src/app/queue/sqlite.js";
import { queueContract } from "./contract.js";

const folder = mkdtempSync(join(tmpdir(), "queue-"));
afterAll(() => rmSync(folder, { recursive: true }));

describe("the contract", () => queueContract(async (name, leaseMs) => new SqliteQueue(join(folder, name), leaseMs)));

test("a queue from a newer version is refused, not rewritten", () => {
  const file = join(folder, "newer");
  new Database(file).exec("PRAGMA user_version = 2");
  expect(() => new SqliteQueue(file, 1)).toThrow(/version 2, from a newer Gatehouse/);
  expect(new Database(file).prepare("PRAGMA user_version").get()).toMatchObject({ user_version: 2 });
});

test("a file that is not a database is named", () => {
  const file = join(folder, "damaged");
  writeFileSync(file, "not a database ".repeat(100));
  expect(() => new SqliteQueue(file, 1)).toThrow(/damaged cannot be opened: .*not a database/);
});
