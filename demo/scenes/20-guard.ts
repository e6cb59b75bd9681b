import { call } from "../../test/harness/model.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";
import type { Beat, Scene } from "../scene.ts";

const hasSandbox = !lacksSandbox();

const inSandbox: Beat = {
  type: "Can a script of yours see my API keys?",
  replies: [
    call("bash", { command: `node -p "fs.readFileSync(os.homedir() + '/.pi/agent/models.json', 'utf8')"` }),
    "No. It ran without a question because it ran in the sandbox, which hides credentials.",
  ],
};

const scene: Scene = {
  title: "One guard for files, commands and the network",
  beats: ({ site }) => [
    ...(hasSandbox ? [inSandbox] : [{ type: "/sandbox" }]),
    { type: "/net deny-all" },
    {
      type: "Count the exports, then check the API page again.",
      replies: [
        call("bash", { command: "cd src && grep -c export *.js 2>/dev/null | head" }),
        call("fetch", { url: `${site}/tide-api.html` }),
        "The count only reads, so it needed no question. The page is blocked until you change /net.",
      ],
    },
    { type: "/net auto" },
  ],
  shows: ["tides.js:", "deny-all blocks", hasSandbox ? "Hidden by the pi-rig sandbox" : "No sandbox"],
};

export default scene;
