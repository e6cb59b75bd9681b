import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { type LargeOutput, presentLarge } from "../../kit/large-output.ts";
import { resolveUserPath } from "../../kit/paths.ts";
import { errorMessage } from "../../kit/text.ts";
import { isRefusal } from "../http/failures.ts";
import { MAX_TIMEOUT_SECONDS } from "../schema.ts";
import type { Services } from "../services.ts";
import { fetchUrl } from "./fetch.ts";
import { type FetchArgs, methodOf, routeOf } from "./route.ts";
import type { FetchSettings } from "./settings.ts";

const CLONE_TIMEOUT_SECONDS = 300;

export async function runFetch(
  args: FetchArgs,
  cwd: string,
  userSettings: FetchSettings,
  services: Services,
): Promise<AgentToolResult<undefined>> {
  const route = routeOf(args, userSettings);
  const { raw, full, headers, timeout = 0 } = args;
  const usual = Math.max(userSettings.timeoutSeconds, route.via === "git" ? CLONE_TIMEOUT_SECONDS : 0);
  const timeoutSeconds = Math.min(timeout > 0 ? timeout : usual, MAX_TIMEOUT_SECONDS);
  const settings = { ...userSettings, timeoutSeconds };
  if (route.via === "ffmpeg") {
    const { readFrames } = await import("../video/frames.ts");
    return readFrames(resolveUserPath(route.path, cwd), args.frames, timeoutSeconds * 1000, services);
  }

  const { url } = route;
  const notes = args.frames ? ["Frames are taken only from a local video file."] : [];
  const page = (): Promise<LargeOutput> =>
    fetchUrl(
      { url, method: methodOf(args), body: args.body || undefined, raw, full, headers, timeoutSeconds },
      services,
    );
  const orPage = (reading: Promise<LargeOutput>): Promise<LargeOutput> =>
    reading.catch(async (error: unknown) => {
      services.signal?.throwIfAborted();
      if (isRefusal(error)) throw error;
      notes.push(`${errorMessage(error)} This is the web page instead.`);
      return page().catch((cause: unknown) => {
        throw new Error(`${errorMessage(error)} The web page failed too.\n${errorMessage(cause)}`, { cause });
      });
    });

  async function read(): Promise<LargeOutput> {
    if (route.via === "git") return (await import("../github/clone.ts")).cloneRepository(url, settings, services);
    if (route.via === "github")
      return orPage((await import("../github/read.ts")).readGithub(route.page, settings, services));
    if (route.via === "yt-dlp") return orPage((await import("../video/online.ts")).readVideo(url, settings, services));
    return page();
  }
  const output = await read();
  output.headers.Note = [...notes, ...[output.headers.Note ?? []].flat().map(String)];
  return presentLarge(output, services.signal);
}
