/** A small project that its compiler accepts, and one change after which it does not. */
export interface Project {
  /** A route's name. */
  server: string;
  /** Tells two projects of one server apart. */
  variant?: string;
  files: Record<string, string>;
  /** The independent answer: a shell line that fails on a broken project. Its first word must be installed. */
  compiler: string;
  /** A shell line that runs once, before the first check. */
  prepare?: string;
  /** The file that is checked, and that the change breaks. */
  checked: string;
  change: { path: string; from: string; to: string };
  /** A shell line that runs after each change. */
  rebuild?: string;
  /** Declared in the changed file and used in the checked one. */
  symbol?: string;
}
