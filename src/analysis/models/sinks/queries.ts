import type { Call } from "../../flow/run.js";
import { ANY, KEYWORDS, type Row } from "./row.js";

/** Drivers, query builders and ORMs. */
export const DATABASE_LIBRARY =
  /^[^?.]*(?:sql|postgres|pg\b|pg8000|psycopg|maria|oracle|odbc|tedious|neo4j|duckdb|snowflake|clickhouse|cassandra|trino|presto|knex|sequelize|typeorm|kysely|drizzle|prisma|-orm\b|objection|slonik|peewee|tortoise|databases|planetscale|neondatabase)|^(?:django\.db|google\.cloud\.(?:bigquery|spanner))\b/i;

/** The same, or a value of the program's own that goes by a database's name. */
const DATABASE = new RegExp(`${DATABASE_LIBRARY.source}|\\b(?:db|database|knex|sql|trx|tx|sequelize)(?:\\(\\))?$`, "i");
const ON_CONNECTION =
  /sqlite|mysql|postgres|(?:cursor|\bdb|\bconn|connection|pool)(?:\(\))?\.(?:execute|query|prepare)\w*$/i;
const QUERY_BUILDER = /createQueryBuilder\(\)|^typeorm\.\w*(?:QueryBuilder|ExpressionBuilder)\b/;
const QUERY_SET = /\.objects\b|\b(?:qs|queryset|get_queryset\(\))(?:$|\.)/;

/** Whether a call goes to a database, whatever text it is given. A driver may be known only by a variable's name. */
export const isDatabaseCall = ({ name }: Call): boolean => DATABASE_LIBRARY.test(name) || ON_CONNECTION.test(name);

export const QUERIES: readonly Row[] = [
  [
    "query",
    ANY,
    "execute executemany executescript exec_driver_sql execute_query execute_sql executeQuery executeSQL executeSql query",
    0,
    "query",
    "sql",
    "sqlText",
    "statement",
    "operation",
    "text",
  ],
  [
    "query",
    ANY,
    "query_raw execute_raw exec prepare run all get each raw unsafe sql $queryRawUnsafe $executeRawUnsafe",
    0,
  ],
  [
    "query",
    ANY,
    "fetch fetchrow fetchval fetch_all fetch_one fetch_val jql cql read_sql read_sql_query command",
    0,
    "query",
    "sql",
  ],
  ["query", /^neo4j$/, "Query", 0],
  [
    "statement",
    ANY,
    "cursor copy copy_expert copy_from_query fetchmany iterate scalar scalars stream batch execute_fetchall executeMany",
    0,
  ],
  ["statement", ANY, "any one oneOrNone many manyOrNone none multi queryObject queryArray queryStream", 0],
  ["statement", /^psycopg2\.extras$/, "execute_values execute_batch", 1, "sql"],

  [
    "fragment",
    ANY,
    "whereRaw andWhereRaw orWhereRaw havingRaw andHavingRaw orHavingRaw orderByRaw groupByRaw joinRaw fromRaw selectRaw",
    0,
  ],
  ["fragment", DATABASE, "raw unsafe", 0],
  ["fragment", /^sequelize\b|\bsequelize$/i, "literal", 0],
  [
    "fragment",
    QUERY_BUILDER,
    "where andWhere orWhere having andHaving orHaving orderBy addOrderBy groupBy addGroupBy select addSelect",
    0,
  ],
  ["fragment", QUERY_BUILDER, "innerJoin leftJoin innerJoinAndSelect leftJoinAndSelect", 2],
  ["fragment", /^typeorm$/, "Raw", 0],
  ["fragment", /^(?:(?:flask_)?sqlalchemy|sqlmodel)\b/, "text literal_column DDL prefix_with suffix_with", 0, "text"],
  [
    "fragment",
    /^(?:psycopg2?\.sql|peewee|tortoise\.expressions|pypika\.terms|django\.db\.models\b.*)$/,
    "SQL RawSQL LiteralValue",
    0,
    "sql",
  ],
  // Django reads a keyword as a path through relations, and a comparison.
  ["fragment", QUERY_SET, "filter exclude", KEYWORDS],
  ["fragment", QUERY_SET, "raw", 0, "raw_query"],
  ...["select", "where", "tables", "order_by"].map((option): Row => ["fragment", ANY, "extra", option]),
  // MongoDB runs these as JavaScript.
  ["fragment", ANY, "$where", 0],
  ...["$where", "$function", "$accumulator"].map((operator): Row => [
    "fragment",
    ANY,
    "find findOne find_one aggregate count countDocuments count_documents distinct exists where updateOne updateMany update_one update_many " +
      "deleteOne deleteMany delete_one delete_many replaceOne replace_one findOneAndUpdate findOneAndDelete find_one_and_update find_one_and_delete",
    operator,
  ]),
];
