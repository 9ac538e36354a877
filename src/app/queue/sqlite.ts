import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { UserError } from "../../errors.js";
import { messageOf } from "../failures.js";
import type { Job } from "../ports.js";
import type { Claim, Queue } from "./queue.js";

const VERSION = 1;

// `due` is when a job may next be claimed: for one that is running, the end of its lease.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    installation INTEGER NOT NULL,
    key TEXT NOT NULL,
    replaceable INTEGER NOT NULL,
    job TEXT NOT NULL,
    replaced INTEGER NOT NULL DEFAULT 0,
    attempt INTEGER NOT NULL DEFAULT 0,
    due INTEGER NOT NULL DEFAULT 0,
    lease TEXT,
    failure TEXT
  );
  CREATE INDEX IF NOT EXISTS jobs_by_key ON jobs (key, id);
  CREATE TABLE IF NOT EXISTS turns (installation INTEGER PRIMARY KEY, turn INTEGER NOT NULL);
  PRAGMA user_version = ${VERSION};`;

const SQL = {
  insert: "INSERT INTO jobs (installation, key, replaceable, job) VALUES (:installation, :key, :replaceable, :job)",
  replace: "UPDATE jobs SET replaced = 1 WHERE key = :key AND replaceable",
  // A replaced job stays while a worker has it, so that its successor does not start beside it.
  dropReplaced: "DELETE FROM jobs WHERE replaced AND (lease IS NULL OR due <= :now)",
  next: `
    SELECT id, installation, job, attempt, failure FROM jobs LEFT JOIN turns USING (installation)
    WHERE due <= :now AND id IN (SELECT min(id) FROM jobs GROUP BY key)
    ORDER BY coalesce(turn, 0), id LIMIT 1`,
  take: "UPDATE jobs SET lease = :lease, due = :due, attempt = attempt + 1 WHERE id = :id",
  takeTurn: "INSERT OR REPLACE INTO turns SELECT :installation, coalesce(max(turn), 0) + 1 FROM turns",
  renew: "UPDATE jobs SET due = :due WHERE id = :id AND lease = :lease RETURNING replaced",
  finish: "DELETE FROM jobs WHERE id = :id AND lease = :lease",
  retry: `
    UPDATE jobs SET lease = NULL, due = :due, attempt = attempt - :refund, failure = coalesce(:failure, failure)
    WHERE id = :id AND lease = :lease`,
  size: "SELECT count(*) AS size FROM jobs WHERE NOT replaced",
};

interface Row {
  readonly id: number;
  readonly installation: number;
  readonly job: string;
  readonly attempt: number;
  readonly failure: string | null;
}

function openDatabase(file: string): Database.Database {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const database = new Database(file);
    database.exec("PRAGMA busy_timeout = 3000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    const { user_version: version } = database.prepare("PRAGMA user_version").get() as { user_version: number };
    if (version > VERSION) throw new Error(`its format is version ${version}, from a newer Gatehouse`);
    database.exec(SCHEMA);
    return database;
  } catch (error) {
    throw new UserError(`The queue in ${file} cannot be opened: ${messageOf(error)}. Check GATEHOUSE_DATA_DIR.`);
  }
}

/** The driver is synchronous. This turns its throws into rejections. */
function promised<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}

export class SqliteQueue implements Queue {
  private readonly database: Database.Database;
  private readonly statements = new Map<keyof typeof SQL, Database.Statement<[object]>>();

  constructor(
    file: string,
    private readonly leaseMs: number,
  ) {
    this.database = openDatabase(file);
  }

  add(job: Job): Promise<void> {
    const { installationId: installation, key, replaceable } = job;
    return promised(() => {
      // Only this write waits for the disk: losing any other to a power cut just runs a job again.
      this.database.exec("PRAGMA synchronous = FULL");
      try {
        this.atomically(() => {
          if (replaceable) this.query("replace", { key });
          this.query("insert", { installation, key, replaceable: Number(replaceable), job: JSON.stringify(job) });
        });
      } finally {
        this.database.exec("PRAGMA synchronous = NORMAL");
      }
    });
  }

  claim(): Promise<Claim | undefined> {
    return promised(() =>
      this.atomically(() => {
        const now = Date.now();
        this.query("dropReplaced", { now });
        const row = this.query<Row>("next", { now });
        if (!row) return undefined;
        const lease = randomUUID();
        this.query("take", { id: row.id, lease, due: now + this.leaseMs });
        this.query("takeTurn", { installation: row.installation });
        return this.claimOf(row, lease);
      }),
    );
  }

  size(): Promise<number> {
    return promised(() => this.query<{ size: number }>("size", {})?.size ?? 0);
  }

  close(): Promise<void> {
    return promised(() => void this.database.close());
  }

  private claimOf({ id, job, attempt, failure }: Row, lease: string): Claim {
    return {
      job: JSON.parse(job) as Job,
      attempt: attempt + 1,
      failure: failure ?? undefined,
      renew: () =>
        promised(() => {
          const row = this.query<{ replaced: number }>("renew", { id, lease, due: Date.now() + this.leaseMs });
          return row ? (row.replaced ? "replaced" : "held") : "lost";
        }),
      finish: () => promised(() => this.query("finish", { id, lease })),
      retry: ({ delayMs, unstarted, failure = null }) =>
        promised(() =>
          this.query("retry", { id, lease, due: Date.now() + delayMs, refund: unstarted ? 1 : 0, failure }),
        ),
    };
  }

  private atomically<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }

  /** Runs a statement to its end, and returns its first row. */
  private query<T = undefined>(name: keyof typeof SQL, parameters: object): T | undefined {
    const statement = this.statements.get(name) ?? this.database.prepare<[object]>(SQL[name]);
    this.statements.set(name, statement);
    return statement.get(parameters) as T | undefined;
  }
}
