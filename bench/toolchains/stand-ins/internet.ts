// The public hosts under their real names, behind a proxy on loopback. Nothing is passed on to the real ones.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Home } from "../../../test/harness/home.ts";
import { githubApi, gitOverHttp } from "./github.ts";
import { folderFor, runOnHost } from "./host.ts";
import { crates, goModules, pythonIndex } from "./indexes.ts";
import { PRIVATE_REGISTRY, privateRegistry, publicRegistry } from "./npm-registry.ts";
import type { Site } from "./site.ts";

const SITES: Record<string, Site> = {
  "registry.npmjs.org": publicRegistry,
  "registry.yarnpkg.com": publicRegistry,
  [PRIVATE_REGISTRY]: privateRegistry,
  "pypi.org": pythonIndex,
  "files.pythonhosted.org": pythonIndex,
  "index.crates.io": crates,
  "static.crates.io": crates,
  "proxy.golang.org": goModules,
  "github.com": gitOverHttp,
  "api.github.com": githubApi,
};
/** How each tool is told of a company's own certificate authority. */
const TRUST_VARIABLES = [
  "CARGO_HTTP_CAINFO",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "NODE_EXTRA_CA_CERTS",
  "PIP_CERT",
  "SSL_CERT_FILE",
];

async function makeCertificate(home: Home): Promise<{ authority: string; key: Buffer; cert: Buffer }> {
  const file = (name: string): string => join(folderFor(home, "internet"), name);
  const issue = (name: string, ...args: string[]): Promise<void> =>
    runOnHost(home, [
      ...["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", `/CN=${name}`],
      ...["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"],
      ...["-keyout", file(`${name}.key`), "-out", file(`${name}.crt`), ...args],
    ]);
  const names = Object.keys(SITES).map((host) => `DNS:${host}`);
  await issue("authority", "-addext", "keyUsage=keyCertSign");
  await issue(
    "sites",
    ...["-CA", file("authority.crt"), "-CAkey", file("authority.key")],
    ...["-addext", `subjectAltName=${names.join()}`, "-addext", "basicConstraints=CA:FALSE"],
  );
  return {
    authority: file("authority.crt"),
    key: readFileSync(file("sites.key")),
    cert: readFileSync(file("sites.crt")),
  };
}

async function answer(home: Home, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(`https://${request.headers.host}${request.url}`);
  const reply = await SITES[url.hostname]?.({ url, request, home });
  const { status = 200, headers, body } = reply ?? { status: 404, body: "{}" };
  response.writeHead(status, headers).end(body);
}

export async function internet(home: Home): Promise<void> {
  const { authority, key, cert } = await makeCertificate(home);
  const sites = createSecureServer({ key, cert }, (request, response) => {
    answer(home, request, response).catch((error) => response.writeHead(500).end(String(error)));
  });
  const tunnels = new Set<Duplex>();
  const proxy = createServer((_request, response) => response.writeHead(502).end());
  proxy.on("connect", ({ url = "" }, client) => {
    tunnels.add(client.on("error", () => {}));
    if (!SITES[url.replace(/:443$/, "")]) return void client.end("HTTP/1.1 502 No such host\r\n\r\n");
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
    sites.emit("connection", client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  home.onDispose(() => {
    proxy.close().closeAllConnections();
    for (const tunnel of tunnels) tunnel.destroy();
  });

  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const proxies = { http_proxy: address, https_proxy: address, no_proxy: "localhost,127.0.0.1,::1" };
  for (const [name, value] of Object.entries(proxies)) {
    home.env[name] = value;
    home.env[name.toUpperCase()] = value;
  }
  for (const name of TRUST_VARIABLES) home.env[name] = authority;
}
