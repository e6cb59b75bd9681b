// Which files grant execution or change the policy.

const SHELL_PROFILES = [".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshrc", ".zshenv", ".zprofile"];

/** Protected at any depth. The sandbox keeps those at the top of the project read-only. */
export const PROTECTED_NAMES: readonly string[] = [
  ".pi",
  "rig.json",
  ".husky",
  ".githooks",
  ".gitconfig",
  ".mcp.json",
  ...SHELL_PROFILES,
];

export function isProtectedRoute(route: string): boolean {
  const names = route.toLowerCase().split("/");
  return (
    names.some((name) => name === ".git" || PROTECTED_NAMES.includes(name)) ||
    /(^|\/)\.config\/(git|fish)\//i.test(route)
  );
}
