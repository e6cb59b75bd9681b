// Pi's entry point. It runs the prebuilt bundle, which is faster than Pi's loader and cannot pull in a second Pi.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire, getCompileCacheDir } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import * as agentCore from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import * as codingAgent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import * as typebox from "typebox";
import * as typeboxValue from "typebox/value";

const folder = join(import.meta.dirname, "dist", "bundle");
const bundle = join(folder, "rig.cjs");
/** Pi evaluates this file again on `/reload`, but the bundle's state lasts for the process. */
const LOADED = Symbol.for(bundle);

export default function piRig(pi: ExtensionAPI): void | Promise<void> {
  // Pi's loader resolved these to the running Pi.
  Reflect.set(globalThis, Symbol.for("pi-rig.host-modules"), {
    "@earendil-works/pi-agent-core": agentCore,
    "@earendil-works/pi-ai": ai,
    "@earendil-works/pi-coding-agent": codingAgent,
    "@earendil-works/pi-tui": tui,
    typebox,
    "typebox/value": typeboxValue,
  });
  const rig: ExtensionFactory = Reflect.get(globalThis, LOADED) ?? runBundle(pi);
  Reflect.set(globalThis, LOADED, rig);
  return rig(pi);
}

/** Node caches a file's code before any of it has run. Cached at the first turn, it holds all that start-up calls. */
function runBundle(pi: ExtensionAPI): ExtensionFactory {
  if (!existsSync(bundle)) {
    throw new Error(
      `pi-rig is not built. Run "npm run build" in ${import.meta.dirname}, or "./rig setup" in a checkout.`,
    );
  }
  const source = readFileSync(bundle);
  const cacheFolder = getCompileCacheDir();
  const cache = cacheFolder && join(cacheFolder, `pi-rig-${crc32(source)}-${source.length}`);
  const script = new Script(`(function(module,require,__filename,__dirname){${source.toString("latin1")}\n})`, {
    filename: bundle,
    cachedData: cache && existsSync(cache) ? readFileSync(cache) : undefined,
  });
  if (cache && script.cachedDataRejected !== false) {
    const stop = pi.on("turn_start", () => {
      stop();
      try {
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
        renameSync(`${cache}.${process.pid}`, cache);
      } catch {
        // The next start is only slower.
      }
    });
  }
  const loaded = { exports: {} as { default: ExtensionFactory } };
  script.runInThisContext()(loaded, createRequire(bundle), bundle, folder);
  return loaded.exports.default;
}
