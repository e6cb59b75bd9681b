import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { present } from "../../kit/output/output.ts";
import { newSpillPath } from "../../kit/output/spill.ts";
import { errorMessage, isRecord } from "../../kit/output/text.ts";
import { jsonObject, recordsIn } from "../http/service.ts";
import { outputOf } from "../programs.ts";
import type { Services } from "../services.ts";
import { formatTime, parseTime } from "./time.ts";

const MAX_FRAMES = 12;
const SAMPLE_FRAMES = 4;
const FIT = "scale='min(1280,iw)':'min(1280,ih)':force_original_aspect_ratio=decrease";
export const CONTAINERS = "mov,matroska,avi,mpeg,mpegts,ogg,asf,flv";
// A playlist under a video's name could make ffmpeg open other files or the network.
const ONLY_THIS_FILE = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS];

export class NotAVideo extends Error {}

interface Video {
  name: string;
  /** ffmpeg's arguments that open it. */
  input: string[];
  env?: NodeJS.ProcessEnv;
}

export async function readFrames(
  path: string,
  wanted: string | undefined,
  timeoutMs: number,
  services: Services,
): Promise<AgentToolResult<undefined>> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) throw new Error(`There is no video file at ${path}.`);
  return takeFrames({ name: path, input: [...ONLY_THIS_FILE, "-i", `file:${path}`] }, wanted, timeoutMs, services);
}

/** Frames as images: at the times given, or spread over its length. */
export async function takeFrames(
  { name, input: opening, env }: Video,
  wanted: string | undefined,
  timeoutMs: number,
  { signal, progress }: Services,
): Promise<AgentToolResult<undefined>> {
  const input = ["-v", "error", ...opening];
  const entries = ["-select_streams", "V:0", "-show_entries", "stream=width,height:format=duration", "-of", "json"];
  const probe = await outputOf("ffprobe", [...input, ...entries], { timeoutMs, signal, env }).then(
    jsonObject,
    (cause: unknown) => {
      throw new NotAVideo(`Cannot read ${name} as a video. ${errorMessage(cause)}`, { cause });
    },
  );
  const [picture] = recordsIn(probe?.streams);
  if (!picture) throw new Error(`${name} has no picture to take frames from.`);
  // A recording that was streamed to its file states no length.
  const duration = Number(isRecord(probe?.format) && probe.format.duration) || undefined;
  const times = chooseTimes(wanted, duration);

  const files: string[] = [];
  for (const time of times) {
    progress?.(`Taking frame ${files.length + 1} of ${times.length}`);
    const file = await newSpillPath(basename(name), "jpg");
    const output = ["-map", "0:V:0", "-frames:v", "1", "-vf", FIT, "-q:v", "4", "-update", "1", file];
    await outputOf("ffmpeg", ["-nostdin", "-ss", `${time}`, ...input, ...output], { timeoutMs, signal, env });
    if (!(await stat(file).catch(() => undefined)))
      throw new Error(`There is no frame at ${time} s. Choose an earlier time.`);
    files.push(file);
  }
  const headers = {
    Video: `${picture.width}x${picture.height}, ${duration ? formatTime(duration) : "length unknown"}`,
    Frame: times.map((time, index) => `${time} s, ${files[index]}`),
    Note: wanted?.trim() ? undefined : 'For other times, give frames, as in "5, 1:30".',
  };
  const images = await Promise.all(
    files.map(async (file) => ({
      type: "image" as const,
      mimeType: "image/jpeg",
      data: await readFile(file, "base64"),
    })),
  );
  const { content } = await present({ headers, body: "", label: "frames" });
  return { content: [...content, ...images], details: undefined };
}

function chooseTimes(wanted: string | undefined, duration: number | undefined): number[] {
  const words = wanted?.match(/[^\s,;[\]"]+/g) ?? [];
  if (words.length > MAX_FRAMES) throw new Error(`Ask for at most ${MAX_FRAMES} frames in one call.`);
  if (words.length === 0) {
    const middleOf = (part: number): number => Math.floor((((duration ?? 0) * (part + 0.5)) / SAMPLE_FRAMES) * 10) / 10;
    return [...new Set(Array.from({ length: SAMPLE_FRAMES }, (_, part) => middleOf(part)))];
  }
  return words.map((word) => {
    const time = parseTime(word);
    if (Number.isNaN(time)) throw new Error(`"${word}" is not a time. Give seconds or h:mm:ss, as in "5, 1:30".`);
    if (duration && time >= duration)
      throw new Error(`${word} is past the end: the video lasts ${duration.toFixed(1)} s.`);
    return time;
  });
}
