import type { Output } from "../../kit/output/output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import type { FetchSettings } from "../fetch/settings.ts";
import { askService, recordsIn, stringIn } from "../http/service.ts";
import type { Services } from "../services.ts";
import { chooseTrack, type Track } from "./captions.ts";
import { type Description, describeVideo, MAX_LISTED } from "./describe.ts";
import { formatTime } from "./time.ts";
import { transcriptOf } from "./transcript.ts";

/** A video's title, chapters and transcript. The video itself is never downloaded. */
export async function readVideo(url: string, settings: FetchSettings, services: Services): Promise<Output> {
  const address = new URL(url);
  const timeoutMs = settings.timeoutSeconds * 1000;
  const description = await describeVideo(address, timeoutMs, services);
  const { video, withheld } = description;

  const entries = recordsIn(video.entries).map(
    (entry) => `- ${stringIn(entry.title)} ${stringIn(entry.webpage_url ?? entry.url)}`,
  );
  const chapters = recordsIn(video.chapters).map(
    ({ start_time, title }) => `- ${formatTime(Number(start_time))} ${stringIn(title)}`,
  );
  const track = chooseTrack(video, settings.captionLanguages);
  const notes = entries.length >= MAX_LISTED ? [`Only the first ${MAX_LISTED} videos are listed.`] : [];
  if (!track && entries.length === 0) notes.push(whyNoTranscript(description));
  if (track && withheld) notes.push(`The site withholds the video itself. ${withheld}`);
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

function whyNoTranscript({ withheld, captionTrouble }: Description): string {
  if (withheld) return `The site withholds this video, so it is not known whether it has captions. ${withheld}`;
  if (captionTrouble) return `The video may have captions, but they could not be listed. ${captionTrouble}`;
  return "The video has no captions, so there is no transcript.";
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
