import ipaddr from "ipaddr.js";
import { addressesOf } from "../http/addresses.ts";

const PRIVATE_NAME =
  /^[^.:]+\.?$|\.(localhost|local|localdomain|internal|intranet|corp|lan|home|home\.arpa|ts\.net)\.?$/;

/** Whether a URL may be shown to an outside service. A name that does not resolve may not. */
export async function isPublic(url: URL): Promise<boolean> {
  if (PRIVATE_NAME.test(url.hostname)) return false;
  const addresses = await addressesOf(url).catch(() => []);
  return addresses.length > 0 && addresses.every(({ address }) => ipaddr.process(address).range() === "unicast");
}
