import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { lacks, serve, startPi } from "../../../test/harness/index.ts";
import { chooseTrack } from "./captions.ts";
import { transcriptOf } from "./transcript.ts";

const CAPTIONS = `WEBVTT

00:01.000 --> 00:03.000
<v Ann>High<00:00:02.000><c> water</c> &amp; wind

00:03.000 --> 00:05.000
<v Ann>High water &amp; wind
at noon

01:05.000 --> 01:06.000
Low water
`;

test.each([
  ["WebVTT", CAPTIONS],
  ["SubRip with CRLF", CAPTIONS.replace("WEBVTT\n\n", "1\n").replaceAll(".000 ", ",000 ").replaceAll("\n", "\r\n")],
])("%s becomes timed paragraphs without rolling repeats", (_name, captions) => {
  expect(transcriptOf(captions)).toBe("[0:01] Ann: High water & wind at noon\n[1:05] Low water");
});

test("captions are chosen by language, and a machine translation is not", () => {
  const track = (url: string) => [{ ext: "vtt", url }];
  const video = {
    language: "de",
    subtitles: { "fr-CA": track("fr") },
    automatic_captions: { en: track("x?tlang=en"), de: track("de") },
  };
  expect(chooseTrack(video, ["fr"])?.url).toBe("fr");
  expect(chooseTrack(video, ["en"])).toMatchObject({ url: "de", isAutomatic: true });
});

const clip = (name: string, startOffset: number) => ({ "@type": "Clip", name, startOffset });
const PAGE = `<html><head><title>Tides explained</title></head><body><p>Watch this.</p>
<video src="/clip.mp4"><track kind="subtitles" srclang="en" src="/en.vtt"></video></body></html>`;
const CHAPTERED = `<html><script type="application/ld+json">${JSON.stringify({
  "@context": "https://schema.org",
  "@type": "VideoObject",
  name: "Tides explained",
  duration: "PT2M",
  contentUrl: "CLIP",
  hasPart: [clip("Flood", 0), clip("Ebb", 65)],
})}</script></html>`;

async function serveVideo(): Promise<string> {
  const site: string = await serve(({ url }, response) => {
    if (url === "/en.vtt") response.end(CAPTIONS);
    else if (url === "/clip.mp4") response.writeHead(200, { "content-type": "video/mp4" }).end();
    else
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(url === "/chapters" ? CHAPTERED.replace("CLIP", `${site}/clip.mp4`) : PAGE);
  });
  return site;
}
const settings = { fetch: { videoHosts: ["127.0.0.1"] } };

test.skipIf(lacks("yt-dlp"))("a video URL gives title, chapters and transcript through yt-dlp", async () => {
  const site = await serveVideo();
  const { pi } = await startPi({ settings });
  expect((await pi.tool("fetch", { url: `${site}/watch` })).text).toMatch(
    /^Source: yt-dlp.*# Tides explained.*## Transcript \(en\).*\[1:05\] Low water/s,
  );
  expect((await pi.tool("fetch", { url: `${site}/chapters` })).text).toMatch(
    /no captions.*## Chapters\n\n- 0:00 Flood\n- 1:05 Ebb/s,
  );
});

test.skipIf(lacks("ffmpeg"))("a local video gives the frames at chosen times through ffmpeg", async () => {
  const { pi, home, model } = await startPi({
    model: { input: ["text", "image"] },
    files: { "text.mp4": "not a video" },
  });
  const ffmpeg = (...args: string[]) => execFileSync("ffmpeg", ["-v", "error", ...args], { cwd: home.project });
  ffmpeg("-f", "lavfi", "-i", "color=red:64x48:d=1[a];color=blue:64x48:d=1[b];[a][b]concat", "my clip.mp4");
  const frames = async (wanted?: string, url = "my clip.mp4") => (await pi.tool("fetch", { url, frames: wanted })).text;

  const colours = [...(await frames("0.5, 0:01.5")).matchAll(/^Frame: .*?, (.+)/gm)].map(([, file = ""]) =>
    [...ffmpeg("-i", file, "-s", "1x1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")].map((value) => value > 128),
  );
  expect(colours).toEqual([
    [true, false, false],
    [false, false, true],
  ]);
  expect(JSON.stringify(model.requests.at(-1)?.body).match(/data:image\/jpeg/g)).toHaveLength(2);
  expect((await frames()).match(/^Frame:/gm)).toHaveLength(4);
  expect(await frames("5")).toContain("past the end");
  expect(await frames("soon")).toContain('"soon" is not a time');
  expect(await frames("0", "text.mp4")).toContain("as a video");
});

test("a missing program is named", async () => {
  const site = await serveVideo();
  const { pi } = await startPi({
    env: { PATH: "" },
    settings: { fetch: { ...settings.fetch, githubUrl: site } },
    files: { "a.mp4": "x" },
  });
  expect((await pi.tool("fetch", { url: `${site}/watch` })).text).toMatch(/yt-dlp is not installed.*Watch this/s);
  expect((await pi.tool("fetch", { url: `${site}/o/r` })).text).toMatch(/gh is not installed.*Watch this/s);
  expect((await pi.tool("fetch", { url: "a.mp4" })).text).toMatch(/is not installed.*ffmpeg/);
});
