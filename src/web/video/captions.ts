import { isRecord } from "../../kit/output/text.ts";
import { recordsIn, stringIn } from "../http/service.ts";

export interface Track {
  language: string;
  isAutomatic: boolean;
  /** One of the two is given. */
  url: string;
  data: string;
}

/** From yt-dlp's description of a video: a preferred language, else the spoken one; written before automatic. */
export function chooseTrack(video: Record<string, unknown>, preferred: readonly string[]): Track | undefined {
  const written = tracksOf(video.subtitles, false);
  // YouTube also offers machine translations of its automatic captions, and throttles them.
  const automatic = tracksOf(video.automatic_captions, true).filter(({ url }) => !/[?&]tlang=/.test(url));
  const tracks = [...written, ...automatic];
  const inLanguage = (wanted: string): Track | undefined =>
    tracks.find(({ language }) => `${language}-`.toLowerCase().startsWith(`${wanted}-`.toLowerCase()));
  return [...preferred, stringIn(video.language)].map(inLanguage).find(Boolean) ?? tracks[0];
}

function tracksOf(byLanguage: unknown, isAutomatic: boolean): Track[] {
  return Object.entries(isRecord(byLanguage) ? byLanguage : {}).flatMap(([language, formats]) =>
    recordsIn(formats)
      .filter(
        ({ ext, url, protocol }) =>
          /^(vtt|srt)$/.test(stringIn(ext) || (/\.(\w+)(?:\?|$)/.exec(stringIn(url))?.[1] ?? "")) &&
          !stringIn(protocol).startsWith("m3u8"),
      )
      .map(({ url, data }) => ({ language, isAutomatic, url: stringIn(url), data: stringIn(data) })),
  );
}
