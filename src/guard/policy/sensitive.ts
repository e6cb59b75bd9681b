// The files from which a shell, git, an agent or an editor runs commands or takes its policy.

const BASH_PROFILES = [".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile"];
const SHELL_PROFILES = [...BASH_PROFILES, ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout"];
const GIT_HOOKS = [".husky", ".githooks", ".gitconfig", ".pre-commit-config.yaml", ".lefthook", ".lefthook-local"];
const LEFTHOOK = ["lefthook", ".lefthook", "lefthook-local", ".lefthook-local"].flatMap((name) =>
  ["yml", "yaml", "toml", "json", "jsonc"].map((extension) => `${name}.${extension}`),
);
const AGENTS = [
  ".pi",
  "rig.json",
  ".mcp.json",
  ".agents",
  ".aider.conf.yml",
  ".aiderignore",
  ".amazonq",
  ".amp",
  ".augment",
  ".claude",
  ".claude.json",
  ".claude-plugin",
  ".cline",
  ".clineignore",
  ".clinerules",
  ".codex",
  ".continue",
  ".copilot",
  ".crush.json",
  ".cursor",
  ".cursorignore",
  ".factory",
  ".gemini",
  ".geminiignore",
  ".goose",
  ".junie",
  ".kilo",
  ".kilocode",
  ".kilocodeignore",
  ".kiro",
  ".opencode",
  ".openhands",
  ".qwen",
  ".roo",
  ".rooignore",
  ".roomodes",
  ".trae",
  ".vibe",
  ".windsurf",
  "crush.json",
  "kilo.json",
  "kilo.jsonc",
  "opencode.json",
  "opencode.jsonc",
];
const EDITORS = [
  ".devcontainer",
  ".devcontainer.json",
  ".dir-locals.el",
  ".emacs",
  ".emacs.d",
  ".emacs.el",
  ".exrc",
  ".fleet",
  ".helix",
  ".idea",
  ".lazy.lua",
  ".nvim.lua",
  ".nvimrc",
  ".vimrc",
  ".vscode",
  ".zed",
];

/** Protected at any depth. */
const NAMES = new Set([...SHELL_PROFILES, ...GIT_HOOKS, ...LEFTHOOK, ...AGENTS, ...EDITORS]);
const WORKSPACE_FILE = /\.(code-workspace|sublime-project|run\.xml)$/;
/** Folders whose own names are too common to protect. */
const ROUTES = [
  ".github/hooks",
  ".github/copilot",
  ...["git", "fish", "nvim", "helix", "zed", "code/user", "opencode", "goose", "amp", "crush", "kilo", "emacs"].map(
    (name) => `.config/${name}`,
  ),
];
/** Claude Code keeps whole checkouts here, and in each the same names are protected anew. */
const CHECKOUTS = /^.*\/\.claude\/worktrees\/[^/]+(?=\/)/;

/** Relative to the home folder. */
export const PROTECTED_IN_HOME: readonly string[] = [...NAMES, ...ROUTES, ".config/Code/User"];

/** `route` is from the project's root, or absolute for a path outside. */
export function isProtectedRoute(route: string): boolean {
  const lowered = `/${route.toLowerCase()}`.replace(CHECKOUTS, "");
  if (lowered.split("/").some(isProtectedName)) return true;
  return ROUTES.some((known) => `${lowered}/`.includes(`/${known}/`));
}

/** Whether this very file or folder is protected, be it in an ordinary folder. */
export function startsProtection(name: string, path: string): boolean {
  return isProtectedName(name) || ROUTES.some((route) => path.endsWith(route));
}

function isProtectedName(name: string): boolean {
  return name === ".git" || NAMES.has(name) || WORKSPACE_FILE.test(name);
}
