import { errorCode, errorMessage } from "../../kit/output/text.ts";

/** A failure whose message is ready for the model. `kind` lets a caller tell a refusal from an outage. */
export class HttpFailure extends Error {
  readonly kind: "invalid" | "refused" | "redirect" | "timeout" | "network";

  constructor(kind: HttpFailure["kind"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

const CAUSES: [code: RegExp, cause: string][] = [
  [/^(ENOTFOUND|ENODATA)$/, "DNS has no address for that name. Check its spelling"],
  [/^EAI_/, "the DNS lookup failed. Check the name and the network connection"],
  [/^ECONNREFUSED$/, "the connection was refused. Check that the server is running on that port"],
  [/^E(HOST|NET)UNREACH$|^EADDRNOTAVAIL$/, "there is no route to the host. Check the network connection"],
  [/^ETIMEDOUT$/, "the connection timed out. Try again later"],
  [/^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/, "the connection closed before the reply was complete. Try again"],
  [/^CERT_HAS_EXPIRED$/, "the server's TLS certificate has expired"],
  [/ALTNAME/, "the server's TLS certificate is for another host name"],
  [/CERT|UNABLE_TO_VERIFY/, "the TLS certificate is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS"],
  [/^EPROTO$|SSL|TLS/, "the TLS handshake failed. If the server speaks plain HTTP, use http://"],
  [/^Z_|^ERR__ERROR|ZSTD|BROTLI/, "the compressed reply is damaged"],
  [/^HPE_/, "the reply is not valid HTTP"],
];

export function networkFailure(error: unknown, url: URL, proxy?: URL): HttpFailure {
  if (error instanceof HttpFailure) return error;
  const code = errorCode(error) ?? "";
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? errorMessage(error);
  const route = proxy ? ` through the proxy ${proxy.host}` : "";
  const message = `Could not fetch ${shownUrl(url)}${route}${code && ` (${code})`}: ${cause}.`;
  return new HttpFailure("network", message, { cause: error });
}

/** Without its user name and password. */
export function shownUrl(url: URL): string {
  return Object.assign(new URL(url), { username: "", password: "" }).href;
}

/** The policy or the user said no, so no other route may be tried. */
export function isRefusal(error: unknown): boolean {
  return error instanceof HttpFailure && error.kind === "refused";
}
