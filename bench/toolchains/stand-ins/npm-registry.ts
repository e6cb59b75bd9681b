// npm's public registry, and a company's own that wants a token.
import { createHash } from "node:crypto";
import { downloadedPackages, type NpmPackage } from "../downloads.ts";
import { json, lazyTarball, type Reply, type Site } from "./site.ts";

export const PRIVATE_REGISTRY = "npm.acme.test";
export const REGISTRY_TOKEN = "npm_madeUpForTheBenchmark0123456789abcd";
/** Package managers hold back a release that is very new. */
const PUBLISHED = "2024-01-01T00:00:00.000Z";

function madeUp(name: string, code: string, more: object = {}): NpmPackage {
  const manifest = { name, version: "1.0.0", main: "index.js", ...more };
  const files = { "package.json": JSON.stringify(manifest), "index.js": code };
  return { manifest, tarball: lazyTarball("package", files) };
}

const PUBLIC = [
  madeUp("shop-money", "exports.format = (cents) => (cents / 100).toFixed(2);\n"),
  madeUp("shop-slug", 'exports.slug = (text) => text.toLowerCase().replaceAll(" ", "-");\n'),
  madeUp("shop-lint", '#!/usr/bin/env node\nconsole.log("no problems");\n', { bin: { "shop-lint": "index.js" } }),
];
const PRIVATE = [
  madeUp("@acme/brand", 'exports.colour = "teal";\n', { scripts: { postinstall: "echo built > built.txt" } }),
  madeUp("@acme/icons", 'exports.cart = "cart.svg";\n'),
];

function describeVersion({ manifest, tarball }: NpmPackage, origin: string): object {
  const file = `${manifest.name.split("/").at(-1)}-${manifest.version}.tgz`;
  const bytes = tarball();
  const dist = {
    tarball: `${origin}/${manifest.name}/-/${file}`,
    shasum: createHash("sha1").update(bytes).digest("hex"),
    integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}`,
  };
  return { ...manifest, dist };
}

function serve(packages: NpmPackage[], url: URL): Reply | undefined {
  if (url.pathname.startsWith("/-/npm/v1/security/")) return json({});
  const [name, file] = decodeURIComponent(url.pathname.slice(1)).split("/-/");
  const releases = packages.filter(({ manifest }) => manifest.name === name);
  if (file) {
    const release = releases.find(({ manifest }) => file.endsWith(`-${manifest.version}.tgz`));
    return release && { body: release.tarball() };
  }
  const [latest] = releases;
  const byVersion = (describe: (release: NpmPackage) => unknown): object =>
    Object.fromEntries(releases.map((release) => [release.manifest.version, describe(release)]));
  if (!latest) return undefined;
  return json({
    name,
    "dist-tags": { latest: latest.manifest.version },
    versions: byVersion((release) => describeVersion(release, url.origin)),
    time: byVersion(() => PUBLISHED),
  });
}

export const publicRegistry: Site = ({ url }) => serve([...PUBLIC, ...downloadedPackages()], url);

export const privateRegistry: Site = ({ url, request }) => {
  const hasToken = request.headers.authorization === `Bearer ${REGISTRY_TOKEN}`;
  return hasToken ? serve(PRIVATE, url) : json({ error: "authentication required" }, 401);
};
