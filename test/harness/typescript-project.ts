import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { packagePath } from "../../src/kit/storage/paths.ts";
import type { Home } from "./home.ts";

/** Puts the checkout's language servers on PATH. */
export function offerLanguageServers(home: Home): void {
  home.env.PATH = [home.env.PATH, packagePath("node_modules/.bin")].join(delimiter);
}

/** Makes the project a TypeScript one. Version 5 needs typescript-language-server; version 7 is its own server. */
export function installTypeScript(home: Home, version: 5 | 7): void {
  offerLanguageServers(home);
  home.write("tsconfig.json", { compilerOptions: { strict: true, module: "preserve", target: "es2022", types: [] } });
  mkdirSync(home.path("node_modules"));
  const installed = packagePath("node_modules", version === 5 ? "typescript-5" : "typescript");
  symlinkSync(installed, home.path("node_modules/typescript"));
}
