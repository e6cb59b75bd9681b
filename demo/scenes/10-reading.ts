import { call } from "../../test/harness/model.ts";
import type { Scene } from "../scene.ts";

const scene: Scene = {
  title: "Reading a web page and a PDF",
  beats: ({ site }) => [
    {
      type: `What are the rate limits at ${site}/tide-api.html, and how accurate is the gauge?`,
      replies: [
        call("fetch", { url: `${site}/tide-api.html` }),
        call("fetch", { url: `${site}/tide-gauge.pdf` }),
        "The free plan allows 60 requests a minute and 5,000 a day. Page 1 of the data sheet rates the gauge at 3 mm.",
      ],
    },
  ],
  shows: ["```python", "| Free | day | 5,000 |", "<!-- page 1 -->", "| Accuracy | 3 | mm |"],
};

export default scene;
