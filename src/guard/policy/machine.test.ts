// Windows and a disk that ignores letter case, as pure decisions over files in memory.
import { posix, win32 } from "node:path";
import { expect, test } from "vitest";
import { NO_FILES } from "../../kit/process/disk.ts";
import { requireMode } from "../modes.ts";
import { GUARD_DEFAULTS } from "../settings.ts";
import { situationOf } from "../situation.ts";
import { decide } from "./decide.ts";

const FILES = ["shop/.git/HEAD", "shop/.env", "shop/src/a.ts", "shop/secrets/a.txt", ".ssh/id_rsa", "notes.txt"];

function machineAt(home, path) {
  const files = FILES.map((file) => path.join(home, file));
  const all = new Set(files);
  for (const known of all) all.add(path.dirname(known));
  const find = (wanted) => [...all].find((known) => known.toLowerCase() === path.resolve(wanted).toLowerCase());
  const real = (wanted) => {
    const full = path.resolve(wanted);
    return (
      find(full) ?? (path.dirname(full) === full ? full : path.join(real(path.dirname(full)), path.basename(full)))
    );
  };
  const kind = (wanted) => find(wanted) && (files.includes(find(wanted)) ? "file" : "folder");
  const list = (folder) =>
    [...all].filter((known) => path.dirname(known) === find(folder)).map((known) => path.basename(known));
  const entries = (folder) => list(folder).map((name) => ({ name, kind: kind(path.join(folder, name)) }));
  const disk = { ...NO_FILES, real, kind, list, entries, bytes: () => Buffer.from("key"), remembering: () => disk };
  const system = { isWindows: path === win32, home: () => home, has: (wanted) => Boolean(find(wanted)) };
  return {
    system,
    disk,
    agentDir: path.join(home, ".pi/agent"),
    temp: path.join(home, "Temp"),
    ignoresCase: () => true,
  };
}

function actionOn(machine, effect, guard = {}) {
  const project = machine.disk.real(`${machine.system.home()}/shop`);
  const settings = { ...GUARD_DEFAULTS, deny: ["path:secrets/*", "path:*.csv"], ...guard };
  const inputs = { project, settings, machine, problems: [], network: "auto", tool: "write", sandbox: false };
  return decide([effect], situationOf({ ...inputs, mode: requireMode("smart"), caller: { cwd: project } })).action;
}

const WINDOWS = machineAt("C:\\Users\\Ann", win32);
const MAC = machineAt("/Users/Ann", posix);

test.each([
  ["allow", "write", "src\\new.ts"],
  ["allow", "write", "c:/users/ann/SHOP/src/a.ts"],
  ["allow", "read", "/c/Users/Ann/shop/src/a.ts"],
  ["ask", "write", ".git\\hooks\\pre-commit"],
  ["ask", "write", ".GIT.\\hooks\\pre-commit"],
  ["ask", "write", "/c/Users/Ann/shop/.claude/settings.json"],
  ["ask", "write", "..\\notes.txt"],
  ["ask", "write", "D:\\Users\\Ann\\shop\\a.ts"],
  ["ask", "write", "\\\\server\\share\\a.ts"],
  ["ask", "read", ".env::$DATA"],
  ["ask", "read", ".ENV "],
  ["ask", "read", "~\\.ssh\\config"],
  ["deny", "read", "secrets\\a.txt"],
  ["deny", "read", "SECRETS/A.TXT"],
  ["deny", "read", "src\\..\\secrets\\a.txt"],
  ["deny", "read", "\\\\?\\C:\\Users\\Ann\\shop\\secrets\\a.txt"],
  ["deny", "read", "/cygdrive/c/Users/Ann/shop/secrets/a.txt"],
  ["deny", "read", "file:///C:/Users/Ann/shop/secrets/a.txt"],
  ["deny", "write", "src\\New.CSV"],
])("on Windows, %s for a %s of %s", (expected, kind, path) => {
  expect(actionOn(WINDOWS, { kind, path })).toBe(expected);
});

test.each([
  ["allow", "cat src/a.ts 'src\\a.ts' /c/Users/Ann/shop/src/a.ts 2>/dev/null"],
  ["allow", "cd C:/Users/Ann/shop/src && ls"],
  ["ask", "cat ~/.ssh/id_rsa"],
  ["ask", "cat /c/Users/Ann/notes.txt"],
  ["ask", "cat C:/Users/Ann/shop/.e*"],
  ["deny", "cat 'secrets\\a.txt'"],
  ["deny", 'cat "C:\\Users\\Ann\\shop\\secrets\\a.txt"'],
  ["deny", "cd /c/users/ann/shop/Secrets; cat a.txt"],
  ["deny", "grep -r key ."],
])("in Git Bash, %s for %s", (expected, command) => {
  expect(actionOn(WINDOWS, { kind: "run", command })).toBe(expected);
});

test.each([
  "path:C:\\Users\\Ann\\notes.txt",
  "path:/c/Users/Ann/*.txt",
  "path:c:/users/ann/notes.txt",
  "path:~\\*.txt",
])("on Windows, %s is read as that file in each list", (rule) => {
  const action = (guard) => actionOn(WINDOWS, { kind: "read", path: "..\\notes.txt" }, guard);
  expect([action({ deny: [rule] }), action({ allow: [rule] })]).toEqual(["deny", "allow"]);
});

test.each([
  ["allow", "write", "/users/ann/shop/SRC/a.ts"],
  ["ask", "write", ".Git/hooks/pre-commit"],
  ["ask", "read", "~/.SSH/config"],
  ["deny", "read", "Secrets/a.txt"],
  ["deny", "write", "NEW.Csv"],
])("on a disk that ignores letter case, %s for a %s of %s", (expected, kind, path) => {
  expect(actionOn(MAC, { kind, path })).toBe(expected);
});
