const EXTENSIONS = /^(pdf|doc[xm]?|pp[ts][xm]?|xls[xmb]?|od[tsp]|rtf|epub)$/i;

export function isDocumentExtension(extension: string): boolean {
  return EXTENSIONS.test(extension);
}

/** Text files that are converted too. A table is only decoded, so that no cell can be misread. */
export function textFormatOf(extension: string): "table" | "notebook" | undefined {
  if (extension === "ipynb") return "notebook";
  return extension === "csv" || extension === "tsv" ? "table" : undefined;
}
