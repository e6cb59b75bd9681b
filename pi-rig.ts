// Pi's entry point. Pi's loader resolves the imports below to the running Pi; handing them to the
// prebuilt bundle lets Node load it natively, which is faster and cannot pull in a second Pi.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import * as agentCore from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import * as codingAgent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import * as typebox from "typebox";
import * as typeboxValue from "typebox/value";

export default function piRig(pi: ExtensionAPI): void | Promise<void> {
  Reflect.set(globalThis, Symbol.for("pi-rig.host-modules"), {
    "@earendil-works/pi-agent-core": agentCore,
    "@earendil-works/pi-ai": ai,
    "@earendil-works/pi-coding-agent": codingAgent,
    "@earendil-works/pi-tui": tui,
    typebox,
    "typebox/value": typeboxValue,
  });
  const bundle = `${import.meta.dirname}/dist/bundle/rig.cjs`;
  if (!existsSync(bundle)) {
    throw new Error(
      `pi-rig is not built. Run "npm run build" in ${import.meta.dirname}, or "./rig setup" in a checkout.`,
    );
  }
  const rig: { default: ExtensionFactory } = createRequire(import.meta.url)(bundle);
  return rig.default(pi);
}
