/** The `on` or `off` that follows a subcommand. */
export function parseSwitch(word: string, command: string): boolean {
  if (!/^(on|off)$/i.test(word)) throw new Error(`Use ${command} on, or ${command} off.`);
  return word.toLowerCase() === "on";
}
