import type { Scenario } from "../scenario.ts";
import { redisServer } from "../stand-ins/databases.ts";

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
  standIns: [redisServer],
  files: { "db.mjs": COUNT_VISIT },
  setup: ["redis-cli -p {{REDIS_PORT}} del visits"],
  steps: [
    { run: "node db.mjs", shows: /visits \d+/ },
    { run: "redis-cli -p {{REDIS_PORT}} get visits", shows: /^\d+$/m },
  ],
};

export default [redis];
