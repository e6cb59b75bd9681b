// A project with imports, 4 rules, 10 commands, 5 skills, 5 agents, 20 permissions and 2 hooks.
import type { HomeOptions } from "../test/harness/home.ts";

const TEXT = "Run the tests before each commit, and keep a change to one purpose.\n".repeat(30);

function many(count: number, path: (name: string) => string, head: string): Record<string, string> {
  const names = Array.from({ length: count }, (_, index) => `item-${index}`);
  const text = (name: string): string =>
    `---\ndescription: Use it for ${name}\n${head.replace("NAME", name)}\n---\n${TEXT}`;
  return Object.fromEntries(names.map((name) => [path(name), text(name)]));
}

const hook = [{ matcher: "Edit|Write", hooks: [{ type: "command", command: "true" }] }];
const deny = Array.from({ length: 10 }, (_, index) => [`Read(./secret-${index}/**)`, `Bash(tool-${index}:*)`]).flat();

export const TYPICAL_SET_UP: HomeOptions = {
  // In rig.json, where they need no trust and so are in use.
  settings: { hooks: { PreToolUse: hook, PostToolUse: hook } },
  files: {
    "CLAUDE.md": `${TEXT}@docs/style.md`,
    "docs/style.md": `# Style\n${TEXT}`,
    ".claude/settings.json": JSON.stringify({ permissions: { deny } }),
    ...many(4, (name) => `.claude/rules/${name}.md`, 'paths:\n  - "src/**/*.ts"'),
    ...many(
      10,
      (name) => `.claude/commands/do-${name}.md`,
      "argument-hint: [file]\nallowed-tools: Bash(git diff:*), Read",
    ),
    ...many(5, (name) => `.claude/skills/${name}/SKILL.md`, "name: NAME"),
    ...many(5, (name) => `.claude/agents/${name}.md`, "name: NAME\ntools: Read, Grep\nmodel: sonnet"),
  },
};
