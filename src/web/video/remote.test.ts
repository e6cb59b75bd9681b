import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, serve } from "../../../test/harness/index.ts";

/** An extractor that reports as yt-dlp's own for YouTube does. */
const PLUGIN = `from yt_dlp.extractor.common import InfoExtractor
class StandInIE(InfoExtractor):
    _VALID_URL = r'http://127\\.0\\.0\\.1:\\d+/(?P<id>private|throttled)'
    def _real_extract(self, url):
        name = self._match_id(url)
        if name == 'private':
            self.raise_no_formats('Private video. Sign in if you have been granted access', expected=True)
            return {'id': name, 'title': 'Tides', 'formats': []}
        self.report_warning('Unable to download subtitles: HTTP Error 429: Too Many Requests')
        return {'id': name, 'title': 'Tides', 'formats': [{'url': url + '.mp4'}]}
`;
const RED_THEN_BLUE = ["-f", "lavfi", "-i", "color=red:64x48:d=2[a];color=blue:64x48:d=2[b];[a][b]concat", "-g", "5"];

/** Serves the project's files, with ranges. */
async function startSite(settings) {
  const home = await makeHome({ settings, model: { input: ["text", "image"] } });
  home.write("plugins/yt_dlp_plugins/extractor/stand_in.py", PLUGIN);
  home.env.PYTHONPATH = home.path("plugins");
  const site = await serve(({ url, headers }, response) => {
    const file = home.path(url.slice(1));
    if (!existsSync(file)) return response.writeHead(404).end();
    const bytes = readFileSync(file);
    if (url.endsWith(".html")) return response.writeHead(200, { "content-type": "text/html" }).end(bytes);
    const start = Number(/\d+/.exec(headers.range ?? "0")[0]);
    const range = { "content-range": `bytes ${start}-${bytes.length - 1}/${bytes.length}` };
    response.writeHead(206, { ...range, "content-length": bytes.length - start }).end(bytes.subarray(start));
  });
  const ffmpeg = (...args) => execFileSync("ffmpeg", ["-v", "error", ...args], { cwd: home.project });
  const pi = await RpcPi.start(home);
  return {
    home,
    ffmpeg,
    fetch: async (path, frames) => (await pi.tool("fetch", { url: `${site}/${path}`, frames })).text,
  };
}

function coloursIn(text, ffmpeg) {
  const files = [...text.matchAll(/^Frame: .*?, (.+)/gm)].map(([, file]) => file);
  const pixels = files.map((file) => ffmpeg("-i", file, "-s", "1x1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"));
  return files.length > 0 ? pixels.map(([red, , blue]) => (red > blue ? "red" : "blue")) : text;
}

test.skipIf(lacks("yt-dlp", "ffmpeg"))(
  "on a video site, yt-dlp gives the reason for a refusal, and ffmpeg frames",
  async () => {
    const { home, ffmpeg, fetch } = await startSite({ fetch: { videoHosts: ["127.0.0.1"] } });
    const [withheld, throttled] = [await fetch("private"), await fetch("throttled")];
    expect(withheld).toMatch(/not known whether it has captions.*Private video/);
    expect(throttled).toMatch(/may have captions.*429/);
    expect(await fetch("private", "1")).toContain("Private video");
    ffmpeg(...RED_THEN_BLUE, "clip.mp4");
    home.write("watch.html", '<title>Tides</title><video src="/clip.mp4"></video>');
    expect(coloursIn(await fetch("watch.html", "0.5, 3"), ffmpeg)).toEqual(["red", "blue"]);
  },
);

test.skipIf(lacks("ffmpeg"))(
  "ffmpeg takes frames from a file's or a stream's URL, within the network policy",
  async () => {
    const reached = [];
    const denied = await serve(({ url }, response) => response.end(`${reached.push(url)}`));
    const { home, ffmpeg, fetch } = await startSite({ guard: { deny: [`host:${new URL(denied).host}`] } });
    ffmpeg(...RED_THEN_BLUE, "clip.mp4");
    ffmpeg(...RED_THEN_BLUE, "-hls_time", "1", "-hls_list_size", "0", "part.m3u8");
    expect(coloursIn(await fetch("clip.mp4", "0.5, 3"), ffmpeg)).toEqual(["red", "blue"]);
    expect(coloursIn(await fetch("part.m3u8", "0.5, 3"), ffmpeg)).toEqual(["red", "blue"]);
    home.write("away.m3u8", home.read("part.m3u8").replace("part0.ts", `${denied}/part0.ts`));
    expect([await fetch("away.m3u8", "0.5"), reached]).toEqual([expect.stringContaining("denies"), []]);
    expect(await fetch("absent.mp4", "1")).toContain("HTTP 404");
    home.write("page.html", "<p>Only words.</p>");
    expect(await fetch("page.html", "1")).toMatch(/No frames were taken.*Only words/s);
  },
);
