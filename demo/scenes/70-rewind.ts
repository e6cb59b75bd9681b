import { call } from "../../test/harness/model.ts";
import type { Scene } from "../scene.ts";

export default {
  title: "A change of mind: rewind the files",
  beats: () => [
    {
      type: "Shorten the README.",
      replies: [call("write", { path: "README.md", content: "Tides.\n" }), "It is one word now."],
    },
    { type: "/rewind 1 files --yes" },
  ],
  shows: ["Restored 1 file."],
} satisfies Scene;
