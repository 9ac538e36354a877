// Each key's line of jobs is one JSON value: { jobs: [{ job, replaceable, attempt, due, ... }], ticket, lease }.
// `ticket` and `lease` are set while a worker has the first job. KEYS are the line and the counts by installation.

const READ_LINE = `local line = cjson.decode(redis.call("GET", KEYS[1]) or '{"jobs":[]}')`;

/** Wraps a script so that it changes `line` and the counts as one step. ARGV[1] is the installation. */
function onLine(body: string): string {
  return `
    ${READ_LINE}
    local function unreplaced()
      local count = 0
      for _, entry in ipairs(line.jobs) do if not entry.replaced then count = count + 1 end end
      return count
    end
    local before = unreplaced()
    local result = (function() ${body} end)()
    for index = #line.jobs, line.lease and 2 or 1, -1 do
      if line.jobs[index].replaced then table.remove(line.jobs, index) end
    end
    if #line.jobs == 0 then redis.call("DEL", KEYS[1]) else redis.call("SET", KEYS[1], cjson.encode(line)) end
    local backlog = redis.call("HINCRBY", KEYS[2], ARGV[1], unreplaced() - before)
    if backlog == 0 then redis.call("HDEL", KEYS[2], ARGV[1]) end
    return cjson.encode({ result = result, backlog = backlog, waiting = #line.jobs > 0 })`;
}

export const SCRIPTS = {
  /** Takes the job and whether it is replaceable. */
  add: onLine(`
    local replaceable = ARGV[3] == "true"
    for _, entry in ipairs(line.jobs) do
      if replaceable and entry.replaceable then entry.replaced = true end
    end
    table.insert(line.jobs, { job = ARGV[2], replaceable = replaceable, attempt = 0, due = 0 })`),

  /** Takes a ticket, a new lease and the time. A ticket that already has the line came back from a dead worker. */
  claim: onLine(`
    if line.ticket and line.ticket ~= ARGV[2] then return nil end
    line.ticket, line.lease = nil, nil
    if line.jobs[1] and line.jobs[1].replaced then table.remove(line.jobs, 1) end
    local first = line.jobs[1]
    if not first then return nil end
    if first.due > tonumber(ARGV[4]) then return { due = first.due } end
    line.ticket, line.lease, first.attempt = ARGV[2], ARGV[3], first.attempt + 1
    return first`),

  /** Takes a lease. It writes nothing: every write makes all of Redis's clients wait for the disk. */
  hold: `
    ${READ_LINE}
    if line.lease ~= ARGV[2] then return '{"result":"lost"}' end
    return cjson.encode({ result = line.jobs[1].replaced and "replaced" or "held" })`,

  /** Takes a lease and, to keep the job, the fields to change in it. */
  release: onLine(`
    if line.lease ~= ARGV[2] then return "lost" end
    line.ticket, line.lease = nil, nil
    if ARGV[3] then
      for field, value in pairs(cjson.decode(ARGV[3])) do line.jobs[1][field] = value end
    else
      table.remove(line.jobs, 1)
    end`),
};
