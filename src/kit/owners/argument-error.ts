export const BAD_ARGUMENTS = "bad-arguments";

/** A tool was called wrongly, in a way that its schema cannot express. `use_tool` then shows the schema. */
export class ArgumentError extends Error {
  readonly code = BAD_ARGUMENTS;
}
