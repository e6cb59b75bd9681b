import { expect, test } from "vitest";
import { makeHome, serve } from "../../test/harness/index.ts";
import { pptx } from "../documents/reading/fixtures/office.ts";

test("pi-rig read prints a page whole, a local document, and an error with exit code 1", async () => {
  const site = await serve((_request, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end(`<h1>Tides</h1>${"<p>High water.".repeat(2000)}`);
  });
  const home = await makeHome({ files: { "a.pptx": pptx(["One", "Two"]) } });
  expect(await home.cli(["read", site])).toEqual({
    code: 0,
    stdout: `# Tides${"\n\nHigh water.".repeat(2000)}\n`,
    stderr: "",
  });
  expect((await home.cli(["read", "a.pptx", "--pages", "2"])).stdout).toBe("<!-- slide 2 -->\n\nTwo\n");
  expect(await home.cli(["read", "absent.pdf"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no file at"),
  });
});

test("bytes in an undeclared charset are reported, and a file URL is a file", async () => {
  const home = await makeHome({ files: { "old.html": Buffer.from("<p>caf\xe9</p>", "latin1") } });
  const { stdout, stderr } = await home.cli(["read", `file://${home.path("old.html")}`]);
  expect(stdout).toBe("caf\ufffd\n");
  expect(stderr).toContain("Some bytes are not valid");
});
