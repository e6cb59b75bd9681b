/** `YYYY-MM-DD-HH-MM-SS` on the user's clock, for a file name. */
export function timeStamp(date: Date = new Date()): string {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[T:]/g, "-");
}
