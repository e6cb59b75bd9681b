import { existsSync } from "node:fs";
import { basename, extname } from "node:path";
import { Type } from "typebox";
import { fileOf } from "../../kit/effects.ts";
import { defineFeature } from "../../kit/feature.ts";
import type { DocumentsPort } from "../../kit/ports/documents.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { isDocumentExtension } from "./formats.ts";

export const reading = defineFeature({
  id: "documents",
  summary: "Reads PDF, Word, PowerPoint and Excel files",
  defaults: { pdfEngine: "builtin" },
  schema: () => ({
    pdfEngine: Type.Enum(["builtin", "pymupdf4llm"], {
      description: "pymupdf4llm (AGPL) is downloaded and run by uv, as a separate program.",
    }),
  }),
  setup(_pi, kit, settings) {
    const documents: DocumentsPort = {
      reads: isDocumentExtension,
      convert: async (request) => (await import("./convert.ts")).convertDocument(request, settings.pdfEngine),
    };
    kit.ports.documents = documents;

    kit.addTool({
      name: "doc_to_md",
      label: "Document to Markdown",
      description: "Convert a local PDF, DOCX, PPTX or XLSX file to Markdown.",
      signature: "{path,pages?,password?} PDF/Office",
      parameters: Type.Object({
        path: Type.String(),
        pages: Type.Optional(
          Type.Union([Type.String(), Type.Number()], { description: "Pages, slides or sheets: 1-3,7" }),
        ),
        password: Type.Optional(Type.String({ description: "Of an encrypted PDF" })),
      }),
      effects: ({ path }) => [{ kind: "read", path }],
      describeCall: ({ path = "", pages }) => (pages ? `${path} pages ${pages}` : path),
      async execute(_id, { path, pages, password }, signal, _onUpdate, ctx) {
        const { presentLarge } = await import("../../kit/output/large-output.ts");
        const request = { path: resolvePath(path, ctx.cwd), pages, password, signal };
        const { markdown, headers } = await documents.convert(request);
        return presentLarge({ headers, body: markdown, label: basename(path), untrusted: true }, signal);
      },
    });

    kit.onResult("rewrite", async ({ tool, input, effects, caller, signal }, { isError }) => {
      const [read] = effects;
      if (tool !== "read" || read?.kind !== "read") return undefined;
      const path = fileOf(read, caller.cwd);
      const extension = extname(path).slice(1).toLowerCase();
      // RTF is text, which the model may mean to edit.
      if (!isDocumentExtension(extension) || extension === "rtf") return undefined;
      const offset = typeof input.offset === "number" ? input.offset : undefined;
      const limit = typeof input.limit === "number" ? input.limit : undefined;
      // Pi counts the lines of the raw bytes, so a good offset can fail. Any other failure stands.
      if (isError && (offset === undefined || !existsSync(path))) return undefined;
      return (await import("./read-result.ts")).readDocument(documents, { path, offset, limit, signal });
    });

    const checks = (): Promise<typeof import("./checks.ts")> => import("./checks.ts");
    kit.checks.push(
      { id: "documents.pdf", run: async (_ctx, signal) => (await checks()).checkEngine("pdf", signal) },
      { id: "documents.office", run: async (_ctx, signal) => (await checks()).checkEngine("rtf", signal) },
      {
        id: "documents.pymupdf4llm",
        run: async (_ctx, signal) => (await checks()).checkPymupdf(settings.pdfEngine, signal),
      },
      { id: "documents.libreoffice", run: async (_ctx, signal) => (await checks()).checkLibreOffice(signal) },
    );
  },
});
