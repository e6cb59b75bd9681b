import type { Output } from "../../kit/output/output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { findProgram } from "../../kit/process/processes.ts";
import type { FetchSettings } from "../fetch/settings.ts";
import { authorizeRead } from "../http/addresses.ts";
import { askService, jsonObject, recordsIn, stringIn } from "../http/service.ts";
import { outputOf } from "../programs.ts";
import type { Services } from "../services.ts";
import { chooseTrack, type Track } from "./captions.ts";
import { formatTime } from "./time.ts";
import { transcriptOf } from "./transcript.ts";

const MAX_LISTED = 50;
// The user's own configuration could add cookies, downloads or commands.
const DESCRIBE_ONLY = [
  "--ignore-config",
  "--no-cache-dir",
  "--no-warnings",
  "--dump-single-json",
  "--ignore-no-formats-error",
  "--no-playlist",
  "--flat-playlist",
  `--playlist-items=1:${MAX_LISTED}`,
  // Some sites list their captions only when asked; with --dump-single-json nothing is written.
  "--write-subs",
  "--write-auto-subs",
];

/** A video's title, chapters and transcript. The video itself is never downloaded. */
export async function readVideo(url: string, settings: FetchSettings, services: Services): Promise<Output> {
  const address = new URL(url);
  if (findProgram("yt-dlp")) await authorizeRead(address, services.authorize);
  const timeoutMs = settings.timeoutSeconds * 1000;
  services.progress?.("Asking yt-dlp about the video");
  const options = { timeoutMs, signal: services.signal, maxBytes: 2 ** 26 };
  const video = jsonObject(await outputOf("yt-dlp", [...DESCRIBE_ONLY, "--", address.href], options));
  if (!video) throw new Error("yt-dlp found no video.");

  const entries = recordsIn(video.entries).map(
    (entry) => `- ${stringIn(entry.title)} ${stringIn(entry.webpage_url ?? entry.url)}`,
  );
  const chapters = recordsIn(video.chapters).map(
    ({ start_time, title }) => `- ${formatTime(Number(start_time))} ${stringIn(title)}`,
  );
  const track = chooseTrack(video, settings.captionLanguages);
  const notes = entries.length >= MAX_LISTED ? [`Only the first ${MAX_LISTED} videos are listed.`] : [];
  if (!track && entries.length === 0) notes.push("The video has no captions, so there is no transcript.");
  const transcript = await (track && readTrack(track, timeoutMs, services))?.catch((error: unknown) => {
    services.signal?.throwIfAborted();
    notes.push(`The transcript could not be read. ${errorMessage(error)}`);
  });

  const facts = [
    stringIn(video.uploader),
    stringIn(video.upload_date).replace(/^(\d{4})(\d\d)/, "$1-$2-"),
    typeof video.duration === "number" && formatTime(video.duration),
  ];
  const section = (title: string, text = ""): string => text && `## ${title}\n\n${text}`;
  const parts = [
    `# ${stringIn(video.title)}`,
    facts.filter(Boolean).join(" · "),
    stringIn(video.description).trim(),
    section("Videos", entries.join("\n")),
    section("Chapters", chapters.join("\n")),
    section(`Transcript (${track?.language}${track?.isAutomatic ? ", automatic" : ""})`, transcript || ""),
  ];
  return {
    headers: { Source: "yt-dlp", URL: address.href, Note: notes },
    body: parts.filter(Boolean).join("\n\n"),
    label: address.hostname,
    untrusted: true,
  };
}

async function readTrack({ url, data }: Track, timeoutMs: number, services: Services): Promise<string> {
  const { status, text } = data
    ? { status: 200, text: data }
    : await askService({ ...services, url, method: "GET", timeoutMs });
  if (status !== 200) throw new Error(`The site answered HTTP ${status}. Try again later, or update yt-dlp.`);
  const transcript = transcriptOf(text);
  if (!transcript) throw new Error("The site sent empty captions. Try again later, or update yt-dlp.");
  return transcript;
}
