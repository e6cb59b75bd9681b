import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { lacks, makeHome, startPi } from "../../../test/harness/index.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { pdfPage } from "./fixtures/pdf.ts";
import { read } from "./fixtures/read.ts";
import { samplePdf, stream } from "./sample-pdf.ts";

const lacksOcr = lacks("tesseract") || lacks("pdftoppm");
const typed = samplePdf([[{ text: "The harbour dues come to 4250 crowns this year.", size: 16 }]]);

/** The typed page as a picture, as a scanner would give it. */
function scan(): Buffer {
  const [width, height] = [1275, 1650];
  const grey = execFileSync("pdftoppm", ["-gray", "-r", "150", "-"], { input: typed, maxBuffer: 2 ** 23 }).subarray(
    -width * height,
  );
  const entries = `/Subtype/Image/Width ${width}/Height ${height}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter[/ASCIIHexDecode/FlateDecode]`;
  const objects = [stream(`${deflateSync(grey).toString("hex")}>`, entries)];
  return pdfPage("q 612 0 0 792 0 0 cm /scan Do Q", { resources: "/XObject<</scan 5 0 R>>", objects });
}

afterEach(() => void vi.unstubAllEnvs());

test.skipIf(lacksOcr)("a model without images gets OCR, with its confidence (tesseract, pdftoppm)", async () => {
  const { pi } = await startPi({ files: { "a.pdf": scan() } });
  const { text } = await pi.tool("read", { path: "a.pdf" });
  expect(text).toMatch(
    /Note: Pages read by OCR.*<!-- OCR, confidence \d\d% -->\nThe harbour dues come to 4250 crowns/s,
  );
  expect((await pi.useTool("doc_to_md", { path: "a.pdf", image: true })).text).toContain("does not take images");
});

test.skipIf(lacksOcr)("OCR needs no poppler, and says how to get tesseract (tesseract, pdftoppm)", async () => {
  const [file, tesseract, home] = [scan(), findProgram("tesseract") ?? "", await makeHome()];
  vi.stubEnv("PATH", home.project);
  await expect(read("a.pdf", file)).rejects.toThrow("For OCR, install tesseract");
  symlinkSync(tesseract, home.path("tesseract"));
  expect((await read("a.pdf", file)).markdown).toContain("4250 crowns");
});

test.skipIf(lacks("pdftoppm"))("a model that takes images is told to look, and gets the page (pdftoppm)", async () => {
  const { pi, model } = await startPi({ files: { "a.pdf": scan() }, model: { input: ["text", "image"] } });
  expect((await pi.tool("read", { path: "a.pdf" })).text).toContain("call doc_to_md with pages and image: true");
  await pi.useTool("doc_to_md", { path: "a.pdf", pages: 1, image: true });
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("data:image/png;base64,iVBOR");
});
