/** `1:02:03`, `2:03` or `123.5`, in seconds. NaN for anything else. */
export function parseTime(text: string): number {
  if (!/^(\d+:){0,2}\d+(\.\d+)?s?$/.test(text)) return Number.NaN;
  return text.split(":").reduce((seconds, part) => seconds * 60 + Number.parseFloat(part), 0);
}

export function formatTime(seconds: number): string {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (part: number | undefined): string => `${part}`.padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}
