#!/usr/bin/env node
// Plain JavaScript, so that an old Node gets a message and not a syntax error.
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const require = createRequire(import.meta.url);

function fail(message) {
  console.error(`pi-rig: ${message}`);
  process.exit(1);
}

/** Pi is a peer and is seldom installed beside us, so the `pi` on PATH is looked for too. */
function findPi() {
  const beside = (require.resolve.paths("pi") ?? []).map((folder) => join(folder, "@earendil-works/pi-coding-agent"));
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "pi"))
    .filter((file) => existsSync(file))
    .map((file) => join(realpathSync(file), "../../.."));
  return [...beside, ...onPath].map((folder) => join(folder, "dist/bundle/index.js")).find((file) => existsSync(file));
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  fail(`Node ${process.versions.node} is too old. Use 22.19 or newer, or run ./rig in a checkout.`);
}
const piEntry = findPi() ?? fail("Pi was not found. Install it: npm install -g @earendil-works/pi-coding-agent");
require("node:module").enableCompileCache();

// Loading pi-rig.ts through Pi hands Pi's modules to our bundles.
const pi = await import(pathToFileURL(piEntry).href);
const { errors } = await pi.discoverAndLoadExtensions([join(root, "pi-rig.ts")], join(root, "bin"), join(root, "bin"));
if (errors.length > 0) fail(errors[0].error);

process.stdout.on("error", (error) => (error.code === "EPIPE" ? process.exit(0) : fail(error.message)));
process.exitCode = await require("../dist/bundle/cli.cjs").main(process.argv.slice(2));
