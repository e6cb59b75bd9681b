// Which files hold secrets, and which grant execution or change the policy.

/** Relative to the home folder. The sandbox hides these. */
export const HOME_CREDENTIALS: readonly string[] = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".docker/config.json",
  ".config/gcloud",
  ".config/gh",
  ".config/git/credentials",
  ".git-credentials",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".vault-token",
  ".password-store",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ".cache/huggingface/token",
  ".codex/auth.json",
  ".claude/.credentials.json",
  ".local/share/keyrings",
  ".mozilla",
  ".config/google-chrome",
  ".config/chromium",
  "Library/Keychains",
];

/** Relative to Pi's agent folder. */
export const AGENT_CREDENTIALS: readonly string[] = [
  "auth.json",
  "models.json",
  "mcp.json",
  "mcp-auth.json",
  "rig/accounts",
  "rig/accounts.json",
];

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

const CREDENTIAL_NAME =
  /^(\.env(rc|[._-].*)?|auth\.json|\.?credentials\.json|\.netrc|\.pgpass|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|.*\.(pem|key|p12|pfx|jks|keystore))$/i;
const TEMPLATE = /[._-](example|sample|template|tmpl|dist|defaults)(\.\w+)?$/i;

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !TEMPLATE.test(name);
}

export function isProtectedRoute(route: string): boolean {
  const names = route.toLowerCase().split("/");
  return (
    names.some((name) => name === ".git" || PROTECTED_NAMES.includes(name)) ||
    /(^|\/)\.config\/(git|fish)\//i.test(route)
  );
}
