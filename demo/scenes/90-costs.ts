import type { Scene } from "../scene.ts";

export default {
  title: "What each feature costs per request",
  beats: () => [{ type: "/rig list" }],
  shows: ["tokens"],
} satisfies Scene;
