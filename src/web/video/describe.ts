// What yt-dlp knows of a video.
import { clip, oneLine } from "../../kit/output/text.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { authorizeRead } from "../http/addresses.ts";
import { jsonObject, recordsIn } from "../http/service.ts";
import { runProgram } from "../programs.ts";
import type { Services } from "../services.ts";

export const MAX_LISTED = 50;
// The user's own configuration could add cookies, downloads or commands.
const DESCRIBE_ONLY = [
  "--ignore-config",
  "--no-cache-dir",
  "--dump-single-json",
  // A video that is withheld can still have a title and captions. The reason then comes as a warning.
  "--ignore-no-formats-error",
  "--no-playlist",
  "--flat-playlist",
  `--playlist-items=1:${MAX_LISTED}`,
  // Some sites list their captions only when asked; with --dump-single-json nothing is written.
  "--write-subs",
  "--write-auto-subs",
];
/** These say nothing about this video, or only repeat that something else went wrong. */
const IDLE_WARNING =
  /generic information extractor|No video formats found|Requested format is not available|ffmpeg not found|There are no subtitles|no subtitles for the requested|older than 90 days/i;
const ABOUT_CAPTIONS = /subtitle|caption|\b(429|403)\b|Unable to download/i;

export interface Description {
  video: Record<string, unknown>;
  /** Why the site gave none of the video, if it did not. */
  withheld?: string;
  /** Why captions may be missing from the description. */
  captionTrouble?: string;
}

export async function describeVideo(address: URL, timeoutMs: number, services: Services): Promise<Description> {
  if (findProgram("yt-dlp")) await authorizeRead(address, services.authorize);
  services.progress?.("Asking yt-dlp about the video");
  const options = { timeoutMs, signal: services.signal, maxBytes: 2 ** 26 };
  const { stdout, stderr } = await runProgram("yt-dlp", [...DESCRIBE_ONLY, "--", address.href], options);
  const video = jsonObject(stdout);
  if (!video) throw new Error("yt-dlp found no video.");
  const warnings = [...new Set(stderr.match(/(?<=^WARNING: ).+/gm))].filter((warning) => !IDLE_WARNING.test(warning));
  // A storyboard is a format too, and is served even where the video is not.
  const isServed =
    recordsIn(video.formats).some(({ protocol }) => protocol !== "mhtml") || Array.isArray(video.entries);
  return {
    video,
    withheld: isServed ? undefined : (sentenceOf(warnings) ?? "It gave no reason; try updating yt-dlp."),
    captionTrouble: sentenceOf(warnings.filter((warning) => ABOUT_CAPTIONS.test(warning))),
  };
}

/** The last warnings are nearest to the cause. */
function sentenceOf(warnings: string[]): string | undefined {
  const said = warnings.slice(-2).map((warning) => clip(oneLine(warning), 240).replace(/\.$/, ""));
  return said.length > 0 ? `yt-dlp says: ${said.join("; ")}.` : undefined;
}
