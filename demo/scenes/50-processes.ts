import { call } from "../../test/harness/model.ts";
import type { Scene } from "../scene.ts";

export default {
  title: "A background process, with a wait for its output",
  beats: () => [
    {
      type: "Keep the tests running while we work.",
      replies: [
        call("proc", {
          action: "run",
          name: "tests",
          command: "node --test --watch --test-reporter=tap",
          until: "^ok",
        }),
        "They pass, and run again on every change.",
      ],
    },
    { type: "/proc stop tests" },
  ],
  shows: ["Wait: matched: ok"],
} satisfies Scene;
