import { childName, stepOf } from "../../test/harness/children.ts";
import { call, type Responder } from "../../test/harness/model.ts";
import type { Scene } from "../scene.ts";

const searches: Record<string, string> = {
  "code-scout": "grep -n export src/tides.js",
  "test-coverage-reviewer": "grep -n assert src/tides.test.js",
};

/** Each child runs its search, then reports what the search really printed. */
const child: Responder = (request) =>
  stepOf(request) === 0 ? call("bash", { command: searches[childName(request) ?? ""] }) : request.last.trim();

export default {
  title: "Two child agents at once, under the same guard",
  beats: () => [
    {
      type: "Have two agents map the code and its tests.",
      replies: [
        call("task", {
          tasks: [
            { agent: "code-scout", task: "List what src/tides.js exports." },
            { agent: "test-coverage-reviewer", task: "List what the tests assert." },
          ],
          async: false,
        }),
        ...Array<Responder>(4).fill(child),
        "Two functions and one assertion. Nothing tests `highest` on an empty day.",
      ],
    },
    { type: "/agents list" },
  ],
  shows: ["Jobs: 2 done", "export function highest"],
} satisfies Scene;
