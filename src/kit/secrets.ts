const SECRET_PATHS = [
  /(^|\/)\.env(rc|\.[^/]+)?$/,
  /(^|\/)(\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /(^|\/)\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|env))?$/,
  /[^/]\.(pem|key|p12|pfx)$/,
  /(^|\/)\.(ssh|aws|gnupg)\//,
  /(^|\/)(\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml|agent\/auth\.json)$/,
];
const SHAREABLE = /\.(example|sample|template|dist|pub)$/;

/** Whether a file of this name usually holds credentials. Judges the name alone; symlinks are the caller's. */
export function isSecretPath(path: string): boolean {
  const name = path.replaceAll("\\", "/").toLowerCase();
  return !SHAREABLE.test(name) && SECRET_PATHS.some((pattern) => pattern.test(name));
}
