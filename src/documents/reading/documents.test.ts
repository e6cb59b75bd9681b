import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, makeHome, startPi } from "../../../test/harness/index.ts";
import { pptx } from "./fixtures/office.ts";
import { samplePdf } from "./sample-pdf.ts";

const deck = pptx(Array.from({ length: 30 }, (_, index) => `Point ${index + 1}`));

test("doc_to_md and read convert a document, and a bad one is a single error", async () => {
  const { pi, home } = await startPi({ files: { "My deck.PPTX": deck, "a.pdf": "notes" } });
  const converted = await pi.useTool("doc_to_md", { path: "My deck.PPTX", pages: 2 });
  expect(converted.text).toMatch(/^Document: PPTX, 30 slides, showing 2\n.*<!-- slide 2 -->\n\nPoint 2\n/s);

  const bad = await pi.tool("read", { path: "a.pdf" });
  expect(bad).toMatchObject({ isError: true, text: expect.stringContaining("is named .pdf but is plain text") });
  expect(await pi.tool("read", { path: "absent.pdf" })).toMatchObject({ isError: true });

  // The offset lies past the last line of the raw bytes.
  const stretch = await pi.tool("read", { path: "My deck.PPTX", offset: 113, limit: 3 });
  expect(stretch.isError).toBe(false);
  expect(stretch.text).toContain("<!-- slide 29 -->\n\nPoint 29\n\n[Showing lines 113-115 of 119. Use offset=116");
  expect((await pi.tool("read", { path: "My deck.PPTX", offset: 500 })).text).toContain("the Markdown has 119 lines");

  home.write("My deck.PPTX", pptx(["Rewritten"]));
  expect((await pi.tool("read", { path: "My deck.PPTX" })).text).toContain("Rewritten");
});

test("a misnamed or locked PDF is one error, and none of it stays in later requests", async () => {
  const locked = readFileSync(new URL("fixtures/locked.pdf", import.meta.url));
  const { pi, model } = await startPi({ files: { "a.pdf": "notes", "locked.pdf": locked } });
  expect(await pi.useTool("doc_to_md", { path: "a.pdf" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("plain text"),
  });
  const { isError, text } = await pi.tool("read", { path: "locked.pdf" });
  expect([isError, text]).toEqual([true, expect.stringContaining("password")]);
  model.script("Still here.");
  await pi.prompt("Go on.");
  expect((await pi.send({ type: "get_last_assistant_text" })).text).toBe("Still here.");
  expect(JSON.stringify(model.requests.at(-1).body)).not.toMatch(/%PDF|JVBER/);
});

test("without a native PDF engine, the result names the degraded one and the reason", async () => {
  const env = { NAPI_RS_NATIVE_LIBRARY_PATH: "/absent.node" };
  const { pi } = await startPi({ env, files: { "a.pdf": samplePdf([[{ text: "High water." }]]) } });
  expect((await pi.useTool("doc_to_md", { path: "a.pdf" })).text).toMatch(
    /Engine: unpdf \(degraded.*Fallback-Reason: pdf-inspector has no binary.*High water/s,
  );
});

test("a read that another extension refuses stays refused, and Pi exits after a conversion", async () => {
  const refuser = `export default (pi) => pi.on("tool_call", ({ input }) =>
    input.path === "closed.pptx" ? { block: true, reason: "Not this one." } : undefined);`;
  const home = await makeHome({ files: { "closed.pptx": deck, "open.pptx": deck, "refuser.ts": refuser } });
  home.model.script(call("read", { path: "closed.pptx" }), call("read", { path: "open.pptx" }), "Done.");
  expect((await home.print("-e", home.path("refuser.ts"), "Read both.")).code).toBe(0);
  expect(home.model.requests[1]?.last).toBe("Not this one.");
  expect(home.model.requests[2]?.last).toContain("Point 30");
});
