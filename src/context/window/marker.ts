const MARKER = /\[(?:cooled m|summary b)\d+[:\]]/;

/** Why a `write` or `edit` must not run: it copies a stub, where the model believes it has the real text. */
export function markerRefusal(input: unknown): string | undefined {
  const marker = MARKER.exec(JSON.stringify(input))?.[0];
  if (!marker) return undefined;
  return `Refused: "${marker}" is the marker of a stub that stands for text removed from your context, and would corrupt the file. Nothing was written. Read the file again, or get the original with context_search, then send the real text.`;
}
