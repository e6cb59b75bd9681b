function backticksAround(code: string, atLeast: number): string {
  let longest = atLeast - 1;
  for (const [run] of code.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return "`".repeat(longest + 1);
}

export function codeBlock(code: string, language = ""): string {
  const fence = backticksAround(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function codeSpan(code: string): string {
  const mark = backticksAround(code, 1);
  return mark.length > 1 ? `${mark} ${code} ${mark}` : `${mark}${code}${mark}`;
}

/** The first row is the header. Line breaks in a cell become `<br>`. */
export function pipeTable(rows: readonly (readonly string[])[]): string {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const cell = (text = ""): string => text.trim().replaceAll("|", "\\|").replace(/\n+/g, "<br>");
  const line = (row: readonly string[]): string =>
    `| ${Array.from({ length: width }, (_, column) => cell(row[column])).join(" | ")} |`;
  const [header = [], ...body] = rows;
  return [line(header), `|${" --- |".repeat(width)}`, ...body.map(line)].join("\n");
}

/** For each line: its level as a heading, 0 for other text, and undefined inside a listing. */
export function headingLevels(lines: readonly string[]): (number | undefined)[] {
  let open = "";
  return lines.map((line) => {
    const fence = /^\s*(`{3,}|~{3,})/.exec(line)?.[1] ?? "";
    const wasOpen = open !== "";
    if (!wasOpen) open = fence;
    else if (fence.startsWith(open) && line.trim() === fence) open = "";
    return wasOpen ? undefined : (/^(#{1,6}) /.exec(line)?.[1]?.length ?? 0);
  });
}
