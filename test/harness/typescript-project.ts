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

/** Packages `core` and `app`. `app` sees the source of `core`, its built output, or that through a project reference. */
export function workspaceFiles(link: "source" | "built" | "references"): Record<string, string> {
  const compilerOptions = { strict: true, module: "preserve", types: [], lib: ["es5"], rootDir: "src", outDir: "dist" };
  const references = link === "references" ? [{ path: "../core" }] : undefined;
  const types = link === "source" ? "src/index.ts" : "dist/index.d.ts";
  const json = JSON.stringify;
  return {
    "package.json": json({ private: true, workspaces: ["packages/*"] }),
    "packages/core/package.json": json({ name: "core", types }),
    "packages/core/tsconfig.json": json({ compilerOptions: { ...compilerOptions, composite: true } }),
    "packages/core/src/index.ts": "export function twice(n: number): string {\n  return String(n);\n}\n",
    "packages/app/package.json": json({ name: "app", dependencies: { core: "*" } }),
    "packages/app/tsconfig.json": json({ compilerOptions, references }),
    "packages/app/src/main.ts": 'import { twice } from "core";\nexport const four = twice(2);\n',
  };
}
