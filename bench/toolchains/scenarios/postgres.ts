import type { Scenario } from "../scenario.ts";
import { postgresServer, UNPRIVILEGED } from "../stand-ins/databases.ts";
import { sparePort } from "../stand-ins/host.ts";

const needs = ["initdb", "postgres", "pg_ctl", "psql", ...UNPRIVILEGED.slice(0, 1)];
const OVER_TCP = "psql postgres://shop@localhost:{{POSTGRES_PORT}}/postgres";
const OVER_SOCKET = "psql -h {{POSTGRES_SOCKETS}} -p {{POSTGRES_PORT}} -U shop postgres";

const onHost: Scenario = {
  name: "postgres-host",
  needs,
  standIns: [postgresServer],
  files: { "schema.sql": "create table items (name text);\ninsert into items values ('pen'), ('ink');\n" },
  setup: [`${OVER_TCP} -c 'drop table if exists items'`],
  steps: [
    { run: `${OVER_TCP} -f schema.sql`, shows: /INSERT 0 2/ },
    { run: `${OVER_TCP} -c 'select * from items'`, shows: /\(\d+ rows?\)/ },
    { run: `${OVER_SOCKET} -c '\\dt'`, shows: /public \| items/ },
    { run: `${OVER_TCP} -c '\\copy items to items.csv csv'` },
    { run: `${OVER_SOCKET} -c "update items set name = upper(name)"`, shows: /UPDATE 2/ },
    {
      run: `${OVER_TCP} -At <<'END'\nbegin;\ndelete from items;\nrollback;\nselect count(*) from items;\nEND`,
      shows: /^2$/m,
    },
    { run: "pg_isready -h localhost -p {{POSTGRES_PORT}}", shows: /accepting connections/ },
    {
      run: "pg_dump postgres://shop@localhost:{{POSTGRES_PORT}}/postgres --schema-only | grep CREATE",
      shows: /CREATE TABLE/,
    },
  ],
};

const throwaway: Scenario = {
  name: "postgres-own",
  needs,
  refusesRoot: true,
  standIns: [sparePort],
  steps: [
    { run: "initdb --no-sync -A trust -U shop .pgdata" },
    {
      run: [
        `pg_ctl -D .pgdata -l .pgdata/log -o "-p {{SPARE_PORT}} -k /tmp" start`,
        `psql -h localhost -p {{SPARE_PORT}} -U shop postgres -Atc "select 'sum ' || 1 + 2"`,
        "pg_ctl -D .pgdata stop",
      ].join("\n"),
      shows: /sum 3/,
    },
  ],
};

export default [onHost, throwaway];
