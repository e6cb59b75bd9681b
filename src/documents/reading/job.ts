// What passes between Pi and the converter's process.

export interface DocumentJob {
  path: string;
  pages?: string;
  password?: string;
  /** Why the native PDF engine is not to be tried again. */
  fallbackReason?: string;
}

export interface Part {
  /** Absent in a format without pages. */
  number?: number;
  markdown: string;
}

export interface Extraction {
  format: string;
  engine: string;
  /** Set when a lesser engine stood in. */
  fallbackReason?: string;
  paging?: { unit: "page" | "slide" | "sheet"; total: number };
  parts: Part[];
  notes: string[];
}

/** The error's code for an old format that the built-in engine could not read, but LibreOffice might. */
export const OLD_FORMAT_FAILURE = "oldFormat";
