const DEFAULT_MS = { WARM: 120_000, CONVERT: 60_000, SOFFICE: 120_000 };

/** A time limit from `PI_DOC_TO_MD_<step>_TIMEOUT_MS`. */
export function timeoutFor(step: keyof typeof DEFAULT_MS): number {
  const name = `PI_DOC_TO_MD_${step}_TIMEOUT_MS`;
  const value = process.env[name]?.trim();
  if (!value) return DEFAULT_MS[step];
  if (!/^[1-9]\d{0,8}$/.test(value))
    throw new Error(`${name} is "${value}". Set it to a whole number of milliseconds.`);
  return Number(value);
}
