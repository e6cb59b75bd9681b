const TIMEOUT_MS = 15_000;

export async function get(path, options = {}) {
  const response = await fetch(`/api/v1${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error("Pi cannot be reached. Try again when it is back.");
  });
  if (response.ok) return response.json();
  const { error = `Pi cannot be reached (${response.status}).` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}

/** Sent again with the same `key`, a request takes effect once. */
export function post(path, body, key = crypto.randomUUID()) {
  const headers = { "content-type": "application/json", "idempotency-key": key };
  return get(path, { method: "POST", headers, body: JSON.stringify(body) });
}
