import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { presentLarge } from "../../kit/output/large-output.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { MAX_TIMEOUT_SECONDS } from "../schema.ts";
import type { Services } from "../services.ts";
import { readRemote } from "./remote.ts";
import { type FetchArgs, methodOf, routeOf } from "./route.ts";
import type { FetchSettings } from "./settings.ts";

const CLONE_TIMEOUT_SECONDS = 300;

export async function runFetch(
  args: FetchArgs,
  cwd: string,
  settings: FetchSettings,
  services: Services,
): Promise<AgentToolResult<undefined>> {
  const route = routeOf(args, settings);
  const { timeout = 0 } = args;
  const usual = Math.max(settings.timeoutSeconds, route.via === "git" ? CLONE_TIMEOUT_SECONDS : 0);
  const timeoutSeconds = Math.min(timeout > 0 ? timeout : usual, MAX_TIMEOUT_SECONDS);
  if (route.via === "ffmpeg") {
    const { readFrames } = await import("../video/frames.ts");
    return readFrames(resolvePath(route.path, cwd), args.frames, timeoutSeconds * 1000, services);
  }
  if (args.frames?.trim() && (route.via === "yt-dlp" || route.via === "http") && methodOf(args) === "GET") {
    const { readRemoteFrames } = await import("../video/remote-frames.ts");
    const video = { url: route.url, isOnVideoSite: route.via === "yt-dlp" };
    const frames = await readRemoteFrames(video, args.frames, timeoutSeconds * 1000, services);
    if (frames) return frames;
  }
  const output = await readRemote(route, args, { ...settings, timeoutSeconds }, services);
  return presentLarge({ ...output, wanted: args.prompt }, services.signal);
}
