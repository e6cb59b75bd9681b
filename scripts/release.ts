// Proposes a version, or tests, commits and tags one. Pushing the tag publishes it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { errorMessage } from "../src/kit/output/text.ts";

const LEVELS = ["major", "minor", "patch"] as const;
type Level = (typeof LEVELS)[number];
const REFERENCE = "docs/reference.md";
/** The columns of the reference whose names a user's program or settings can depend on. */
const PROMISED = ["Command", "First argument", "Other names", "Action", "Flag", "Tool", "Arguments", "Feature", "Key"];

function git(...args: string[]): string {
  return execFileSync("git", args, { encoding: "utf8", stdio: "pipe" }).trim();
}

function promisedNames(reference: string): Set<string> {
  const names = (reference.match(/(^\|.*\n?)+/gm) ?? []).flatMap((table) => {
    const [header = [], , ...rows] = table.split("\n").map((row) => row.split(/(?<!\\)\|/).map((cell) => cell.trim()));
    const namesIn = (cell = ""): string[] => cell.match(/(?<=^`|, `)[^`?]+/g) ?? [];
    return rows.flatMap((row) =>
      header.flatMap((title, column) => {
        const owner = /argument/i.test(title) ? `${namesIn(row[1])[0]} ` : "";
        return PROMISED.includes(title) ? namesIn(row[column]).map((name) => owner + name) : [];
      }),
    );
  });
  return new Set(names);
}

function propose(): { level: Level; why: string } {
  const [tag] = git("tag", "--list", "v*", "--merged", "HEAD", "--sort=-version:refname").split("\n");
  if (!tag) return { level: "patch", why: "there is no earlier release to compare with" };
  const before = promisedNames(git("show", `${tag}:${REFERENCE}`));
  const now = promisedNames(readFileSync(REFERENCE, "utf8"));
  const [removed, added] = [[...before.difference(now)], [...now.difference(before)]];
  if (removed.length > 0) return { level: "major", why: `removed since ${tag}: ${removed.join(", ")}` };
  if (added.length > 0) return { level: "minor", why: `added since ${tag}: ${added.join(", ")}` };
  return { level: "patch", why: `the commands, tools and settings are those of ${tag}` };
}

function nextVersion(level: Level): string {
  const parts: number[] = JSON.parse(readFileSync("package.json", "utf8")).version.split(".").map(Number);
  const raised = LEVELS.indexOf(level);
  return parts.map((part, index) => (index < raised ? part : index === raised ? part + 1 : 0)).join(".");
}

function release(level: Level, isDryRun: boolean): void {
  if (git("status", "--porcelain")) throw new Error("There are uncommitted changes. Commit them first.");
  if (git("branch", "--show-current") !== "main") throw new Error("Releases are made from main. Switch to it.");
  const proposal = propose();
  if (LEVELS.indexOf(level) > LEVELS.indexOf(proposal.level))
    throw new Error(`This needs a ${proposal.level} release; ${proposal.why}.`);
  const tag = `v${nextVersion(level)}`;
  if (isDryRun) {
    console.log(`Would run the tests, then commit and tag ${tag}. Nothing was changed.`);
    return;
  }
  execFileSync("npm", ["test"], { stdio: "inherit" });
  execFileSync("npm", ["version", level, "--message", "Release %s"], { stdio: "inherit" });
  console.log(`To publish it: git push --atomic origin main ${tag}`);
}

try {
  const { values, positionals } = parseArgs({ options: { "dry-run": { type: "boolean" } }, allowPositionals: true });
  const level = LEVELS.find((known) => known === positionals[0]);
  if (level) release(level, values["dry-run"] === true);
  else if (positionals[0] === "propose") {
    const proposal = propose();
    console.log(`${proposal.level}, ${nextVersion(proposal.level)}: ${proposal.why}.`);
  } else throw new Error("Usage: ./rig release propose | patch | minor | major [--dry-run]");
} catch (error) {
  console.error(`release: ${errorMessage(error)}`);
  process.exitCode = 1;
}
