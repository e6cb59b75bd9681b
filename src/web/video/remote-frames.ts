// Frames of a video on the web: a file or a stream, or the page of a video site.
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { isRecord } from "../../kit/output/text.ts";
import { parseHttpUrl } from "../http/hops.ts";
import { recordsIn, stringIn } from "../http/service.ts";
import { requireProgram } from "../programs.ts";
import type { Services } from "../services.ts";
import { describeVideo } from "./describe.ts";
import { CONTAINERS, NotAVideo, takeFrames } from "./frames.ts";
import { Relay, type Source } from "./relay.ts";

/** Frames are scaled down to about this. */
const WANTED_HEIGHT = 720;
const RELAY_ONLY = ["-protocol_whitelist", "http,tcp,crypto", "-format_whitelist", `${CONTAINERS},hls,aac`];
/** The relay is on loopback. */
const NO_PROXY = { ...process.env, no_proxy: "*" };

/** Undefined if the URL is an ordinary page. */
export async function readRemoteFrames(
  { url, isOnVideoSite }: { url: string; isOnVideoSite: boolean },
  wanted: string | undefined,
  timeoutMs: number,
  services: Services,
): Promise<AgentToolResult<undefined> | undefined> {
  requireProgram("ffmpeg");
  const address = parseHttpUrl(url);
  const source = isOnVideoSite ? await sourceOnSite(address, timeoutMs, services) : { url, headers: {} };
  const relay = new Relay(source, timeoutMs, services);
  try {
    const input = [...RELAY_ONLY, "-i", await relay.open()];
    const frames = await takeFrames(
      { name: `${address.host}${address.pathname}`, input, env: NO_PROXY },
      wanted,
      timeoutMs,
      services,
    );
    // ffmpeg passes over a part of a stream that fails, and would give a frame from another time.
    if (relay.failure) throw relay.failure;
    return frames;
  } catch (error) {
    if (!relay.failure && !isOnVideoSite && error instanceof NotAVideo) return undefined;
    throw relay.failure ?? error;
  } finally {
    relay.close();
  }
}

async function sourceOnSite(address: URL, timeoutMs: number, services: Services): Promise<Source> {
  const { video, withheld } = await describeVideo(address, timeoutMs, services);
  if (withheld) throw new Error(`The site withholds this video. ${withheld}`);
  if (video.entries) throw new Error("This is a playlist. Give the URL of one of its videos.");
  if (video.is_live) throw new Error("This video is live, so it has no times to take frames at.");
  const usable = recordsIn(video.formats).filter(
    ({ vcodec, protocol, has_drm }) =>
      vcodec !== "none" && !has_drm && /^(https?|m3u8(_native)?)$/.test(stringIn(protocol)),
  );
  // yt-dlp lists them from worst to best.
  const format = usable.findLast(({ height }) => Number(height ?? 0) <= WANTED_HEIGHT) ?? usable[0];
  if (!format) throw new Error("The site serves this video in no form that frames can be taken from.");
  const given = Object.entries(isRecord(format.http_headers) ? format.http_headers : {});
  return {
    url: stringIn(format.url),
    headers: Object.fromEntries(given.map(([name, value]) => [name, String(value)])),
  };
}
