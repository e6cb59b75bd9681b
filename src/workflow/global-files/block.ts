// Our marked block in a file that is the user's. Every byte outside it stays.
const START = "<!-- pi-rig:rules:start v1 -->";
const END = "<!-- pi-rig:rules:end -->";

function locate(text: string): [from: number, to: number] | undefined {
  const count = text.match(/pi-rig:rules/gi)?.length ?? 0;
  if (count === 0) return undefined;
  const from = text.indexOf(START);
  const end = text.indexOf(END);
  if (count === 2 && from >= 0 && end > from) return [from, end + END.length];
  throw new Error(`its markers are malformed. It needs one ${START} and then one ${END}, or neither`);
}

export function withBlock(text: string, rules: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const block = [START, ...rules.split("\n"), END].join(newline);
  const span = locate(text);
  if (span) return text.slice(0, span[0]) + block + text.slice(span[1]);
  return `${text}${text && newline}${block}${newline}`;
}

export function withoutBlock(text: string): string {
  const span = locate(text);
  if (!span) return text;
  const before = text.slice(0, span[0]);
  const after = text.slice(span[1]).replace(/^\r?\n/, "");
  return after ? before + after : before.replace(/\r?\n$/, "");
}
