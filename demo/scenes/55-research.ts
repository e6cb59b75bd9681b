import { call } from "../../test/harness/model.ts";
import type { Scene } from "../scene.ts";

const REPLY = `High water at Dover is at 11:42, when $h(t) = A \\cos(\\omega t)$ reaches 6.7 m.

\`\`\`mermaid
flowchart LR
  Gauge --> API --> Table
\`\`\``;

const scene: Scene = {
  title: "Calling an API, and exporting the answer",
  beats: ({ site }) => [
    {
      type: "Ask the tide API when high water is at Dover.",
      replies: [call("use_tool", { tool: "http", args: { curlArgs: ["-s", `${site}/tides.json?port=dover`] } }), REPLY],
    },
    {
      type: "Make a web page of that.",
      replies: [
        call("use_tool", { tool: "preview_export", args: { format: "html" } }),
        "The page works offline, with its formula and diagram. /preview-pdf makes a PDF.",
      ],
    },
  ],
  shows: ["Status: 200 OK", '"metres": 6.7', "/previews/Preview-"],
};

export default scene;
