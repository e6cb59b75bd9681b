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
  paging?: { unit: "page" | "slide" | "sheet" | "cell"; total: number };
  parts: Part[];
  notes: string[];
  /** Pages of a PDF that gave no text: pictures of pages, and those that are empty or drawn as outlines. */
  unread?: { scanned: number[]; blank: number[] };
  /** A look at some page would show more than its text does. */
  hasPictures?: boolean;
}

/** The error's code for an old format that the built-in engine could not read, but LibreOffice might. */
export const OLD_FORMAT_FAILURE = "oldFormat";
