import { errorMessage } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { run } from "../../kit/process/processes.ts";
import type { TunnelSettings } from "./index.ts";

export interface Address {
  port: number;
  /** Of the user's own HTTPS proxy. */
  origin?: string;
}

export function configuredAddress(settings: TunnelSettings, env: NodeJS.ProcessEnv = process.env): Address {
  const port = env.PI_TUNNEL_PORT?.trim() || `${settings.port}`;
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    throw new Error(`PI_TUNNEL_PORT is "${port}". Set it to a number up to 65535.`);
  const origin = env.PI_TUNNEL_ORIGIN?.trim() || settings.origin.trim();
  const url = URL.parse(origin);
  if (origin && (url?.protocol !== "https:" || url.href !== `${url.origin}/`)) {
    const source = env.PI_TUNNEL_ORIGIN?.trim() ? "PI_TUNNEL_ORIGIN" : "tunnel.origin";
    throw new Error(`${source} must be an HTTPS address with no path, such as https://pi.example.com.`);
  }
  return { port: Number(port), origin: url?.origin };
}

/** Where Tailscale Serve would offer this machine. Undefined unless Tailscale is installed and connected. */
export async function tailnetOrigin(signal?: AbortSignal): Promise<string | undefined> {
  try {
    const { stdout } = await run("tailscale", ["status", "--json", "--peers=false"], { timeoutMs: 3000, signal });
    const name = /^([\w.-]+\.ts\.net)\.?$/.exec(JSON.parse(stdout).Self.DNSName)?.[1];
    return name && `https://${name}`;
  } catch {
    return undefined;
  }
}

export async function checkReach(settings: TunnelSettings, signal: AbortSignal): Promise<Finding> {
  try {
    const origin = configuredAddress(settings).origin ?? (await tailnetOrigin(signal));
    if (origin) return { status: "PASS", evidence: `The pairing link will lead to ${origin}.` };
    return {
      status: "WARN",
      evidence: "Tailscale gave no name for this machine, so only this machine can open the page.",
      remedy: "Install Tailscale and run `tailscale up`, or set tunnel.origin to your own HTTPS proxy.",
    };
  } catch (error) {
    return { status: "ERROR", evidence: errorMessage(error), remedy: "Correct it, then run /tunnel on." };
  }
}
