import type { Query } from "./query.js";

/** The methods of Prisma, Drizzle, Knex, Kysely, TypeORM, Sequelize, Mongoose, Mongo, Supabase, Firestore, SQLAlchemy and Django. */

/** What a method's arguments are: `filter` and `data` are records, `key` is a primary key, `either` is a filter or a key. */
export type Slot = "filter" | "key" | "either" | "data";

export interface Method extends Partial<Pick<Query, "verb" | "answer" | "throws">> {
  readonly slots?: readonly Slot[];
  /** What Python's keyword arguments are. */
  readonly keywords?: "filter" | "data";
  /** No library but a store's has a method of this name, so whatever it is called on is a table. */
  readonly telling?: boolean;
}

const telling = true;

// prettier-ignore
const ROWS: readonly (readonly [methods: string, Method])[] = [
  ["findMany findAll findBy findAndCountAll findAndCount", { slots: ["filter"], telling }],
  ["find aggregate groupBy", { slots: ["filter"] }],
  ["findUnique findFirst findOne findOneBy find_one existsBy", { slots: ["filter"], answer: "one", telling }],
  ["findUniqueOrThrow findFirstOrThrow findOneOrFail findOneByOrFail", { slots: ["filter"], answer: "one", throws: true, telling }],
  ["findById findByPk", { slots: ["key"], answer: "one", telling }],
  ["doc", { slots: ["key"], answer: "one" }],
  ["get aget get_or_none", { slots: ["key"], keywords: "filter", answer: "one" }],
  ["get_or_404 findOrFail", { slots: ["key"], answer: "one", throws: true }],
  ["countDocuments count_documents countBy", { slots: ["filter"], answer: "count", telling }],
  ["count acount getCount", { slots: ["filter"], answer: "count" }],
  ["countDistinct", { answer: "distinct" }],
  ["exists aexists", { slots: ["filter"], answer: "one" }],
  ["first afirst last one_or_none scalar scalar_one_or_none single maybeSingle executeTakeFirst getOne fetchone data", { answer: "one" }],
  ["one scalar_one first_or_404 one_or_404 executeTakeFirstOrThrow getOneOrFail orFail firstOrFail", { answer: "one", throws: true }],
  ["createQueryBuilder", { telling }],
  ["filter_by", { keywords: "filter" }],

  ["insertOne insertMany insert_one insert_many createMany bulkCreate bulk_create", { verb: "create", slots: ["data"], telling }],
  ["create acreate create_user insert", { verb: "create", slots: ["data"], keywords: "data", answer: "one" }],
  ["get_or_create update_or_create", { verb: "create", keywords: "data" }],
  ["updateOne updateMany update_one update_many findOneAndUpdate find_one_and_update replaceOne", { verb: "write", slots: ["filter", "data"], telling }],
  ["findByIdAndUpdate", { verb: "write", slots: ["key", "data"], answer: "one", telling }],
  ["update aupdate upsert patch increment decrement", { verb: "write", slots: ["either", "data"], keywords: "data" }],
  ["set", { verb: "write", slots: ["data"] }],
  ["deleteOne deleteMany delete_one delete_many findOneAndDelete findOneAndRemove", { verb: "delete", slots: ["filter"], telling }],
  ["findByIdAndDelete findByIdAndRemove deleteById", { verb: "delete", slots: ["key"], telling }],
  ["delete adelete del destroy remove softDelete softRemove", { verb: "delete", slots: ["either"] }],

  // These change the order, the columns or the form of the answer, and not which rows it is about.
  ["all select selectAll order_by orderBy order sort limit offset skip take range distinct group_by having options " +
   "select_related prefetch_related select_for_update with_for_update forUpdate for only defer annotate values_list " +
   "populate lean exec execute run returning returningAll onConflict onConflictDoNothing onConflictDoUpdate merge " +
   "scalars mappings unique fetchall fetchmany toArray to_list getMany getRawMany getManyAndCount paginate transacting " +
   "toJSON toObject to_dict query addSelect with_entities session $dynamic pluck iterator get_queryset", {}],
];

export const METHODS: ReadonlyMap<string, Method> = new Map(
  ROWS.flatMap(([names, method]) => names.split(" ").map((name) => [name, method] as const)),
);

/** Calls that take the table as their first argument, with what they then do to it. */
// prettier-ignore
export const STARTS: Readonly<Record<string, Query["verb"]>> = {
  from: "read", table: "read", selectFrom: "read", select: "read", query: "read", select_from: "read",
  insert: "create", insertInto: "create", update: "write", updateTable: "write", delete: "delete", deleteFrom: "delete",
};

/** Calls that take a table or a query, and then a key or keyword filters. */
export const LOOKUPS: Readonly<Record<string, Method>> = {
  get: { slots: ["key"], answer: "one" },
  get_or_404: { slots: ["key"], answer: "one", throws: true },
  get_one: { slots: ["key"], answer: "one", throws: true },
  get_object_or_404: { keywords: "filter", answer: "one", throws: true },
  aget_object_or_404: { keywords: "filter", answer: "one", throws: true },
  get_list_or_404: { keywords: "filter", throws: true },
};

/** Calls that run the query that they are given. */
export const RUNNERS = new Set("execute exec scalars scalar stream paginate first_or_404 one_or_404".split(" "));

/** Clients whose members are tables, and whose `create`, `update` and `delete` are therefore a store's. */
export const CLIENTS =
  /prisma|^(?:mongodb|pymongo|motor|mongoose|sequelize|typeorm|drizzle-orm|knex|kysely|@supabase|supabase|firebase|@google-cloud\/firestore)\b|^(?:\?(?:.*\.)?)?(?:db|tx|trx|knex|supabase|models)\b|(?:repo|repository|model)\.\w+$/i;

export const BUILDERS = /^(?:knex|kysely|drizzle-orm|typeorm|@supabase|sqlalchemy|sqlmodel)\b|\.objects\./;

export const KEY_VALUE_CLIENTS =
  /^(?:(?:io|aio)?redis|@upstash\/redis|@vercel\/kv|keyv|node-cache|django\.core\.cache)\b/;

// prettier-ignore
export const KEY_VALUE_METHODS: Readonly<Record<string, Query["verb"]>> = {
  get: "read", hget: "read", hgetall: "read", lrange: "read", smembers: "read", sismember: "read", exists: "read",
  set: "write", setex: "write", hset: "write", rpush: "write", lpush: "write", sadd: "write", incr: "write",
  del: "delete", delete: "delete", getdel: "delete", hdel: "delete", unlink: "delete",
};
