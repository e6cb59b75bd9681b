import type { Scenario } from "../scenario.ts";
import { redisServer } from "../stand-ins/databases.ts";
import { sparePort } from "../stand-ins/host.ts";

/** Like most clients, it names no port when it fails. */
const COUNT_VISIT = `import { connect } from "node:net";
const redis = connect({{REDIS_PORT}}, "localhost").on("error", () => console.log("The cache is down."));
redis.write("INCR visits\\r\\n");
redis.on("data", (reply) => {
  console.log("visits", String(reply).slice(1).trim());
  redis.end();
});
`;

const redis: Scenario = {
  name: "redis",
  needs: ["redis-server", "redis-cli"],
  standIns: [redisServer, sparePort],
  files: { "db.mjs": COUNT_VISIT },
  setup: ["redis-cli -p {{REDIS_PORT}} del visits"],
  steps: [
    { run: "node db.mjs", shows: /visits \d+/ },
    { run: "redis-cli -p {{REDIS_PORT}} get visits", shows: /^\d+$/m },
    { run: "printf 'set pen 150\\nget pen\\n' | redis-cli -h 127.0.0.1 -p {{REDIS_PORT}}", shows: /^150$/m },
    { run: "for n in 1 2 3; do node db.mjs; done", shows: /visits 4/ },
    { run: "redis-cli -p {{REDIS_PORT}} --scan --pattern 'vis*'", shows: /^visits$/m },
    {
      run: [
        "redis-server --bind 127.0.0.1 --port {{SPARE_PORT}} --save '' > /dev/null &",
        "until redis-cli -p {{SPARE_PORT}} ping 2> /dev/null; do sleep 0.1; done",
        "redis-cli -p {{SPARE_PORT}} shutdown; wait",
      ].join("\n"),
      shows: /PONG/,
    },
  ],
};

export default [redis];
