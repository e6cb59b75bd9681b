// Pi has no event after the last `tool_call` handler, and any of them may change the input in place.

/** `check` sees each change to an argument as it is made, and blocks the call by throwing. */
export function watchInput(input: Record<string, unknown>, check: (changed: Record<string, unknown>) => void): void {
  for (const key of Object.keys(input)) {
    let value = input[key];
    Object.defineProperty(input, key, {
      get: () => value,
      set(changed: unknown) {
        if (changed !== value) check({ ...input, [key]: changed });
        value = changed;
      },
    });
  }
}
