import { expect, test } from "vitest";
import { isSecretPath } from "./secrets.ts";

test("credentials are secret wherever they lie, and only plain samples are not", () => {
  const secret = [
    ".env.defaults",
    "tls/server-dist.key",
    "/etc/xdg/gh/hosts.yml",
    "C:\\me\\.AWS\\config",
    "secrets.yaml",
    ".pi/agent/auth-backups/work.json",
  ];
  expect(secret.filter((path) => !isSecretPath(path))).toEqual([]);
  expect([".env.example", ".ssh/id_rsa.pub", "src/secrets.ts", "hosts.yml"].filter(isSecretPath)).toEqual([]);
});
