/** Puts `[masked: NAME]` in place of each known secret. */
export interface Mask {
  text(text: string): string;
  /** For one pipe or file, in which a value can span chunks. */
  stream(): MaskedStream;
}

export interface MaskedStream {
  /** Holds back an end that may be the start of a secret. It may return `chunk` itself. */
  write(chunk: Buffer): Buffer;
  /** What is held back, if that is too short to give anything away. A prompt would be incomplete without it. */
  peek(): string;
  /** What was still held back. */
  end(): Buffer;
}

export interface MaskingPort {
  /** Follows the files as they change. */
  open(): Promise<Mask>;
}
