import { expect, test } from "vitest";
import { startPi } from "../../../test/harness/index.ts";
import { read } from "./fixtures/read.ts";

const table = "name;price\r\nCafé;3,50\r\n";
const picture = "iVBOR".repeat(200);
const notebook = JSON.stringify({
  metadata: { language_info: { name: "python" } },
  cells: [
    { cell_type: "markdown", source: ["# Tides\n", `![](data:image/png;base64,${picture})`] },
    {
      cell_type: "code",
      execution_count: 3,
      source: "plot(6 * 7)",
      outputs: [
        { output_type: "stream", name: "stdout", text: ["10%\r100%\n"] },
        { output_type: "execute_result", data: { "text/plain": ["42"], "image/png": picture } },
        { output_type: "error", ename: "KeyError", evalue: "'x'", traceback: ["\u001b[31mKeyError\u001b[0m: 'x'"] },
      ],
    },
  ],
});

test("a table in UTF-16 is decoded, and any other encoding is named as the cause", async () => {
  const text = "name;price\nCafé;3,50";
  expect(await read("a.csv", table)).toEqual({ markdown: text, notes: "" });
  expect(await read("a.csv", Buffer.from(`\ufeff${table}`, "utf16le"))).toEqual({ markdown: text, notes: "" });
  expect((await read("a.csv", Buffer.from(table, "latin1"))).notes).toContain("encoding is not UTF-8");
  await expect(read("a.tsv", Buffer.from(table, "utf16le"))).rejects.toThrow("UTF-16 with no byte order mark");
});

test("a notebook is its cells and outputs", async () => {
  const { markdown } = await read("a.ipynb", notebook);
  expect(markdown.split("\n\n")).toEqual([
    "<!-- cell 1 -->",
    "# Tides\n![]([image/png left out])",
    "<!-- cell 2 -->",
    "In [3]:\n```python\nplot(6 * 7)\n```",
    "stdout:\n```\n100%\n```",
    "Output:\n```\n42\n```\n[image/png left out]",
    "Error:\n```\nKeyError: 'x'\n```",
  ]);
});

test("read converts a notebook and a table that Pi cannot decode, and leaves the others as they are", async () => {
  const files = {
    "a.ipynb": notebook,
    "broken.ipynb": '{"cells": [\n<<<<<<< HEAD',
    "plain.csv": table,
    "wide.csv": Buffer.from(`\ufeff${table}`, "utf16le"),
    "old.csv": Buffer.from(table, "latin1"),
  };
  const { pi } = await startPi({ files });
  const textOf = async (path: string) => (await pi.tool("read", { path })).text;
  expect(await textOf("a.ipynb")).toMatch(/^Document: IPYNB, 2 cells.*plot\(6 \* 7\)/s);
  expect(await textOf("broken.ipynb")).toMatch(/not valid JSON.*<<<<<<< HEAD/s);
  expect(await textOf("plain.csv")).toBe(table);
  expect(await textOf("wide.csv")).toContain("Café;3,50");
  expect(await textOf("old.csv")).toContain("encoding is not UTF-8");
});
