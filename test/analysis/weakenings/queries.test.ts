import { describe } from "vitest";
import { edits } from "./edits.js";

describe("SQL that a function returns", () => {
  const base = `export function takeJobs(table) {
  return \`WITH next AS (SELECT id FROM \${table} WHERE state = 'ready' ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED)
    UPDATE \${table} SET state = 'active' FROM next WHERE job_id = next.id\`;
}
`;
  edits("src/plans.ts", base, [
    ["no row lock", "fencing", " FOR UPDATE SKIP LOCKED", ""],
    ["any state", "dispatch", " WHERE state = 'ready'", ""],
    ["it waits for the lock", undefined, " SKIP LOCKED", ""],
    ["another order", undefined, "ORDER BY id", "ORDER BY priority"],
  ]);
});

describe("a conditional update", () => {
  const base = `export function claimTask(db, id) {
  const claim = db.prepare("UPDATE tasks SET status = 'running' WHERE id = ? AND status = 'ready'").run(id);
  if (claim.changes === 0) return;
  startAgent(id);
}
`;
  edits("src/tasks.ts", base, [
    ["unconditional", "dispatch", " AND status = 'ready'", ""],
    ["its result is ignored", "dispatch", "  if (claim.changes === 0) return;\n", ""],
    ["the state is bound", undefined, `status = 'ready'").run(id)`, `status = ?").run(id, "ready")`],
  ]);
});

describe("Prisma", () => {
  const base = `export async function findReset(token) {
  return prisma.resetToken.findFirst({ where: { token, usedAt: null, expiresAt: { gt: new Date() }, locale: "en" } });
}
`;
  edits("src/reset.ts", base, [
    ["no expiry", "gate", " expiresAt: { gt: new Date() },", ""],
    [
      "either will do",
      "gate",
      "usedAt: null, expiresAt: { gt: new Date() }",
      "OR: [{ usedAt: null }, { expiresAt: { gt: now } }]",
    ],
    ["spelled with AND", undefined, "usedAt: null,", "AND: [{ usedAt: { equals: null } }],"],
    ["built out of sight", undefined, "usedAt: null, expiresAt: { gt: new Date() }", "...filters.live()"],
    ["an ordinary condition goes", undefined, `, locale: "en"`, ""],
  ]);
});

describe("Drizzle", () => {
  const base = `import { and, eq, isNull, or } from "drizzle-orm";
export function nextJob(db) {
  return db.select().from(jobs).where(and(eq(jobs.state, "approved"), isNull(jobs.lockedBy))).for("update");
}
`;
  edits("src/queue.ts", base, [
    ["locked work is taken", "dispatch", ", isNull(jobs.lockedBy)", ""],
    ["either will do", "dispatch", "where(and(", "where(or("],
    ["no row lock", "fencing", `.for("update")`, ""],
    [
      "reordered",
      undefined,
      `eq(jobs.state, "approved"), isNull(jobs.lockedBy)`,
      `isNull(jobs.lockedBy), eq(jobs.state, "approved")`,
    ],
  ]);
});

describe("Knex", () => {
  const base = `export function renew(db, lease, until) {
  return db("leases").where("name", lease.name).where("fencing_token", "=", lease.token).update({ expires_at: until });
}
`;
  edits("src/leases.ts", base, [
    ["no token", "fencing", `.where("fencing_token", "=", lease.token)`, ""],
    ["either will do", "fencing", `.where("fencing_token"`, `.orWhere("fencing_token"`],
    [
      "as a record",
      undefined,
      `.where("fencing_token", "=", lease.token)`,
      ".andWhere({ fencing_token: lease.token })",
    ],
    ["as SQL", undefined, `.where("fencing_token", "=", lease.token)`, `.whereRaw("fencing_token = ?", [lease.token])`],
  ]);
});

describe("SQLAlchemy", () => {
  const base = `from sqlalchemy import update
def finish(session, job_id):
    change = update(Job).where(Job.id == job_id).where(Job.status == Status.RUNNING).values(status=Status.DONE)
    session.execute(change)
`;
  edits("jobs.py", base, [
    ["from any state", "fencing", ".where(Job.status == Status.RUNNING)", ""],
    ["from one more state", "fencing", " == Status.RUNNING", ".in_([Status.RUNNING, Status.CANCELLED])"],
    [
      "joined with &",
      undefined,
      "Job.id == job_id).where(Job.status == Status.RUNNING",
      "(Job.id == job_id) & (Job.status == Status.RUNNING)",
    ],
    ["in two statements", undefined, "job_id).where(", "job_id)\n    change = change.where("],
  ]);
});

describe("Django", () => {
  const base = `def redeem(code):
    grant = Grant.objects.select_for_update().filter(code=code, revoked__isnull=True).first()
    grant.save()
`;
  edits("grants.py", base, [
    ["no row lock", "fencing", ".select_for_update()", ""],
    ["revoked ones too", "gate", ", revoked__isnull=True", ""],
    ["by exclusion", undefined, ", revoked__isnull=True)", ").exclude(revoked__isnull=False)"],
    ["with Q", undefined, "code=code, revoked__isnull=True", "Q(code=code) & Q(revoked=None)"],
  ]);
});

describe("a condition that a function returns", () => {
  const base =
    "export function ownedBy(sql, id, worker) {\n  return sql`id = ${id} AND kind = 'run' AND worker_id = ${worker}`;\n}\n";
  edits("src/runs.ts", base, [
    ["any worker", "fencing", " AND worker_id = ${worker}", ""],
    ["any kind", undefined, " AND kind = 'run'", ""],
  ]);
});

describe("SQL in a record of options", () => {
  const base = `export function getJob(client, kind) {
  return client.query({ text: "select id from jobs where locked = 0 and kind = $1 for update\\n skip locked", values: [kind] });
}
`;
  edits("src/jobs.ts", base, [
    ["locked jobs too", "dispatch", "locked = 0 and ", ""],
    ["no row lock", "fencing", " for update\\n skip locked", ""],
    ["a flag is negated", undefined, "locked = 0", "not locked"],
  ]);
});

describe("the row that a conditional write returns", () => {
  const test = `  if (!row) throw new Error("gone");\n`;
  const base = `export async function extendLease(db, id) {
  const row = await db.get("UPDATE runs SET until = ? WHERE id = ? RETURNING *", [later(), id]);
${test}  return row;
}
`;
  edits("src/runs.ts", base, [["is returned untested", "fencing", test, ""]]);
});
