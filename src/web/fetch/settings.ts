import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";
import { baseUrl, MAX_TIMEOUT_SECONDS } from "../schema.ts";

export type FetchSettings = SettingsOf<ReturnType<typeof schema>>;

export const schema = () => ({
  timeoutSeconds: Type.Number({
    exclusiveMinimum: 0,
    maximum: MAX_TIMEOUT_SECONDS,
    description: "How long a request may take, unless the call gives its own timeout.",
  }),
  githubUrl: baseUrl("The GitHub site whose issues, pull requests and repositories are read through gh."),
  githubRawUrl: baseUrl("Where that site serves raw files."),
  cloneCacheMegabytes: Type.Number({ exclusiveMinimum: 0, description: "For all clones together." }),
  videoHosts: Type.Array(Type.String(), { description: "Domains whose URLs are read through yt-dlp." }),
  captionLanguages: Type.Array(Type.String(), { description: "Preferred for a transcript, in order, such as en." }),
});

export const defaults: FetchSettings = {
  timeoutSeconds: 60,
  githubUrl: "https://github.com",
  githubRawUrl: "https://raw.githubusercontent.com",
  cloneCacheMegabytes: 1000,
  videoHosts: ["youtube.com", "youtu.be", "vimeo.com", "dailymotion.com", "twitch.tv", "loom.com", "bilibili.com"],
  captionLanguages: ["en"],
};
