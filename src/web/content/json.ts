const MAX_DEPTH = 200;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/** Changes only white space, so that large numbers, key order and repeated keys survive. Throws on invalid JSON. */
export function prettyJson(json: string): string {
  JSON.parse(json);
  let depth = 0;
  const newLine = (change: number): string => {
    depth += change;
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    return `\n${"  ".repeat(depth)}`;
  };
  return json.replace(TOKEN, (token) => {
    // The output gate would drop these characters; escaped, they keep their value.
    if (token.startsWith('"')) return token.replace(/[\x7f-\x9f]/g, (raw) => `\\u00${raw.charCodeAt(0).toString(16)}`);
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token.replace(/\s+/, "");
  });
}
