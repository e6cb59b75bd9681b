import { homedir } from "node:os";
import { delimiter } from "node:path";
import { findProgram } from "../../../kit/process/processes.ts";
import { resolvePath } from "../../../kit/storage/resolve-path.ts";
import type { PreviewSettings } from "../settings.ts";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "brave-browser",
  "microsoft-edge",
];
const MAC_APPS = ["Chromium", "Google Chrome", "Brave Browser", "Microsoft Edge"];
const MAC_PATH = MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS`).join(delimiter);

export class NoChromium extends Error {}

export function findChromium({ chromium }: PreviewSettings): string {
  const chosen = chromium.trim();
  if (chosen) {
    const program = findProgram(chosen.includes("/") ? resolvePath(chosen, homedir()) : chosen);
    if (!program)
      throw new Error(`preview.chromium names ${chosen}, which is not a program. Correct it, or remove it.`);
    return program;
  }
  const found = [...NAMES.map((name) => findProgram(name)), ...MAC_APPS.map((app) => findProgram(app, MAC_PATH))].find(
    Boolean,
  );
  if (!found) throw new NoChromium("Chromium is not on PATH. Install it or Chrome, or set preview.chromium.");
  return found;
}
