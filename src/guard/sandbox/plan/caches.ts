// The folders in which package managers keep what they have downloaded or built.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../kit/process/disk.ts";
import { findProgram } from "../../../kit/process/processes.ts";
import { pnpmStore } from "../pnpm.ts";

/** Relative to the home folder, by the program that uses them. */
const CACHES: Record<string, string[]> = {
  npm: [".npm", ".cache/node-gyp", ".cache/node/corepack"],
  pnpm: [".cache/pnpm", ".local/share/pnpm/store"],
  yarn: [".cache/yarn", ".yarn/berry"],
  bun: [".bun/install/cache"],
  deno: [".cache/deno"],
  pip3: [".cache/pip"],
  uv: [".cache/uv"],
  poetry: [".cache/pypoetry"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: [".cache/go-build", "go/pkg"],
  mvn: [".m2/repository"],
  gradle: [".gradle/caches", ".gradle/daemon", ".gradle/native", ".gradle/wrapper"],
  composer: [".cache/composer"],
  dotnet: [".nuget/packages"],
  dart: [".pub-cache"],
};

const MAC_CACHES: Record<string, string[]> = {
  npm: ["Library/Caches/node-gyp"],
  pnpm: ["Library/Caches/pnpm", "Library/pnpm/store"],
  yarn: ["Library/Caches/Yarn"],
  deno: ["Library/Caches/deno"],
  pip3: ["Library/Caches/pip"],
  poetry: ["Library/Caches/pypoetry"],
  go: ["Library/Caches/go-build"],
  composer: ["Library/Caches/composer"],
  pod: ["Library/Caches/CocoaPods"],
  swift: ["Library/Caches/org.swift.swiftpm"],
};

let caches: string[] | undefined;

/** An installed program's caches are created now, since they cannot be from inside. */
export function packageCaches(home: string): string[] {
  const known = [CACHES, ...(process.platform === "darwin" ? [MAC_CACHES] : [])];
  caches ??= known
    .flatMap((table) => Object.entries(table))
    .flatMap(([program, routes]) => {
      const folders = routes.map((route) => join(home, route));
      if (findProgram(program)) for (const folder of folders) attempt(() => mkdirSync(folder, { recursive: true }));
      return folders;
    });
  return [...caches, pnpmStore(home, process.env)];
}
