const EXTENSIONS = /^(pdf|doc[xm]?|pp[ts][xm]?|xls[xmb]?|od[tsp]|rtf|epub)$/i;

export function isDocumentExtension(extension: string): boolean {
  return EXTENSIONS.test(extension);
}
