import { tmpdir } from "node:os";
import { clip, errorMessage, oneLine } from "../kit/output/text.ts";
import type { Finding } from "../kit/owners/checks.ts";
import { findProgram, type RunOptions, type RunResult, run } from "../kit/process/processes.ts";

const PURPOSES = {
  gh: "read GitHub issues, pull requests and private files",
  git: "clone repositories",
  "yt-dlp": "get a video's chapters and transcript",
  ffmpeg: "take frames from a video",
  ffprobe: "take frames from a video (it comes with ffmpeg)",
};

type Program = keyof typeof PURPOSES;

export function requireProgram(name: Program): void {
  if (!findProgram(name)) throw new Error(`${name} is not installed. Install it to ${PURPOSES[name]}.`);
}

/** It runs outside the project, whose files could configure it. Any failure names it. */
export async function runProgram(name: Program, args: readonly string[], options: RunOptions): Promise<RunResult> {
  requireProgram(name);
  const result = await run(name, args, { cwd: tmpdir(), ...options });
  if (result.code === 0) return result;
  const lines = result.stderr.trim().split("\n");
  // Warnings would crowd the reason out.
  const reasons = lines.some((line) => line.startsWith("ERROR"))
    ? lines.filter((line) => !line.startsWith("WARNING"))
    : lines;
  const said = clip(oneLine(reasons.slice(-3).join(" ")), 400).replace(/\.$/, "");
  throw new Error(`${name} failed: ${said || `exit code ${result.code}`}.`);
}

export async function outputOf(name: Program, args: readonly string[], options: RunOptions): Promise<string> {
  return (await runProgram(name, args, options)).stdout;
}

const PROBES = {
  gh: ["--version"],
  "yt-dlp": ["--ignore-config", "--version"],
  // Encodes one generated frame as JPEG.
  ffmpeg: [
    "-v",
    "error",
    "-f",
    "lavfi",
    "-i",
    "color=size=16x16",
    "-frames:v",
    "1",
    "-c:v",
    "mjpeg",
    "-f",
    "null",
    "-",
  ],
};

export async function checkProgram(name: keyof typeof PROBES, signal: AbortSignal): Promise<Finding> {
  const remedy = `Install ${name} to ${PURPOSES[name]}.`;
  if (!findProgram(name)) return { status: "SKIP", evidence: `${name} is not on PATH.`, remedy };
  try {
    const [version] = (await outputOf(name, PROBES[name], { timeoutMs: 20_000, signal })).split("\n");
    return {
      status: "PASS",
      evidence: version ? `${name} runs: ${oneLine(version)}.` : `${name} encoded a test frame.`,
    };
  } catch (error) {
    return { status: "WARN", evidence: errorMessage(error), remedy };
  }
}
