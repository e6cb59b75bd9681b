import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { errorMessage } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { convertText } from "../content/convert.ts";
import { collect } from "../http/body.ts";
import { proxyFor, sendTo } from "../http/transport.ts";

/** Downloads a page from a server of its own on loopback, and converts it. Nothing leaves the machine. */
export async function checkFetch(signal: AbortSignal): Promise<Finding> {
  const server = createServer((_request, response) => response.end("<h1>Probe</h1>")).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    const { address, port } = server.address() as AddressInfo;
    const url = new URL(`http://${address}:${port}`);
    const reply = await sendTo({ url, method: "GET", headers: {} }, { address, family: 4 }, true, signal);
    const { bytes } = await collect(reply, 1024);
    const { body } = await convertText({ bytes, content: { kind: "html", extension: "html" }, url: url.href }, signal);
    if (body !== "# Probe") throw new Error(`The test page was converted to "${body}".`);
    const proxy = proxyFor(new URL("https://example.com"));
    const route = proxy ? `HTTPS goes through the proxy ${proxy.host}` : "no proxy is set";
    return { status: "PASS", evidence: `Fetched and converted a page on loopback; ${route}.` };
  } catch (error) {
    return {
      status: "ERROR",
      evidence: errorMessage(error),
      remedy: "Check the proxy variables, or reinstall pi-rig.",
    };
  } finally {
    server.close().closeAllConnections();
  }
}
