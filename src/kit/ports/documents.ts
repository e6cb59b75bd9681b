export interface DocumentRequest {
  /** Absolute. The content decides the format, not the name. */
  path: string;
  /** Pages, slides or sheets, such as `1-3,7`. */
  pages?: string | number;
  password?: string;
  /** The reader can look at a scanned page, so it is told how, and OCR is not run. */
  takesImages?: boolean;
  signal?: AbortSignal;
}

export interface ConvertedDocument {
  markdown: string;
  /** For the output gate: the format, the engine, and a `Note` for everything that was left out. */
  headers: Record<string, string | string[] | undefined>;
}

export interface DocumentsPort {
  /** Whether a file with this extension, given without the dot, is a document. */
  reads(extension: string): boolean;
  /** Rejects with a message that names the cause: scanned, encrypted, damaged or misnamed. */
  convert(request: DocumentRequest): Promise<ConvertedDocument>;
}
