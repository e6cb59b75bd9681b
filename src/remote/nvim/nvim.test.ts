import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, Terminal, until } from "../../../test/harness/index.ts";
import { packagePath } from "../../kit/storage/paths.ts";
import { objectionTo } from "./folder.ts";

async function homeWithSocket(options = {}) {
  const home = await makeHome(options);
  const folder = join(home.root, "sockets");
  home.write(join(home.agentDir, "rig.json"), { nvim: { enabled: true, folder } });
  const latest = join(home.root, "pi-nvim-latest.sock");
  const exchange = async (text) =>
    (await readText(connect(latest).end(text)))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const prompt = async (message) => (await exchange(`${JSON.stringify({ type: "prompt", message })}\n`))[0];
  return { home, model: home.model, folder, latest, exchange, prompt };
}

test("the socket, manifest and link are the protocol's, private, and go with Pi", async () => {
  const { home, folder, latest, exchange } = await homeWithSocket();
  await home.print("Hello");
  expect(existsSync(folder)).toBe(false);
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  const pi = await RpcPi.start(home);
  const { pid } = pi.child;
  const socketPath = join(folder, `${createHash("md5").update(home.project).digest("hex").slice(0, 12)}-${pid}.sock`);
  expect(readlinkSync(latest)).toBe(socketPath);
  expect(home.read(`${socketPath}.info`).trim()).not.toContain("\n");
  expect(JSON.parse(home.read(`${socketPath}.info`))).toEqual({
    protocolVersion: 1,
    cwd: home.project,
    pid,
    startedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    socketPath,
  });
  expect([folder, socketPath].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(await pi.command("/px:pi-nvim-info")).toContain(socketPath);

  await pi.send({ type: "new_session" });
  const refused = (why) => ({ ok: false, error: expect.stringContaining(why) });
  expect(await exchange('\ufeff{"type":"ping"}\r\n\nnope\nnull\n{"type":"prompt"}\n{"type":"ping"}')).toEqual([
    { ok: true, type: "pong" },
    refused("not JSON"),
    refused('"ping" or "prompt"'),
    refused('"message"'),
    { ok: true, type: "pong" },
  ]);
  expect(await exchange("a".repeat(4_000_001))).toEqual([refused("4,000,000")]);
  await pi.quit();
  expect(readdirSync(folder)).toEqual([]);
  expect(readdirSync(home.root)).not.toContain("pi-nvim-latest.sock");
});

test("a killed Pi's socket is cleaned, and a running one's is kept", async () => {
  const { home, folder } = await homeWithSocket();
  const [killed, running] = [await RpcPi.start(home), await RpcPi.start(home)];
  await killed.kill("SIGKILL");
  expect(readdirSync(folder)).toHaveLength(4);
  const next = await RpcPi.start(home);
  const owners = new Set(readdirSync(folder).map((name) => Number(/-(\d+)\./.exec(name)[1])));
  expect(owners).toEqual(new Set([running.child.pid, next.child.pid]));
});

test("a folder that is someone else's, or a link, is refused", async () => {
  expect(objectionTo({ uid: 1001, isDirectory: () => true }, 1000)).toBe("belongs to another user");
  const { home, folder } = await homeWithSocket();
  symlinkSync(home.project, folder);
  const pi = await RpcPi.start(home);
  expect(await pi.command("/nvim")).toContain(`${folder} is a link or a file`);
  expect(readdirSync(home.project)).toEqual([]);
});

test("a folder that is in use for something else keeps its permissions", async () => {
  const { home, folder } = await homeWithSocket();
  home.write(join(folder, "notes.txt"), "");
  chmodSync(folder, 0o755);
  const pi = await RpcPi.start(home);
  expect(await pi.command("/nvim")).toContain("holds other files");
  expect(statSync(folder).mode & 0o777).toBe(0o755);
});

test("a prompt waits while Pi answers or compacts, and is never run as a command", async () => {
  const { home, model, prompt } = await homeWithSocket({ piSettings: { compaction: { keepRecentTokens: 1 } } });
  const pi = await RpcPi.start(home);
  const [reply, summary] = [Promise.withResolvers(), Promise.withResolvers()];
  model.script(() => reply.promise);
  await prompt("First");
  await until(() => model.requests.length === 1);
  expect(await prompt("/px:pi-nvim-info")).toEqual({ ok: true });
  reply.resolve("Done.");
  await pi.waitFor("agent_settled");
  expect(model.requests.map(({ last }) => last.trim())).toEqual(["First", "/px:pi-nvim-info"]);

  model.script(() => summary.promise);
  const compacted = pi.send({ type: "compact" });
  await until(() => model.requests.length > 2);
  expect(await prompt("Meanwhile")).toEqual({ ok: true });
  summary.resolve("A summary.");
  await compacted;
  await until(() => model.requests.at(-1).last === "Meanwhile");
});

function neovim(home, folder, ...commands) {
  const setUp = `lua vim.opt.runtimepath:append([[${packagePath("assets/nvim")}]]); vim.g.pi_rig_folder = [[${folder}]]`;
  const script = home.write(join(home.root, "script.vim"), [...commands, "quitall!"].join("\n"));
  return home.exec("nvim", ["--headless", "--clean", "--cmd", setUp, "-S", script]);
}

test.skipIf(lacks("nvim", "tmux"))(
  "nvim sends a prompt, a selection and an unsaved buffer to Pi under tmux",
  async () => {
    const files = { "src/notes.md": "één\n```\nthree\nfour\n" };
    const { home, model, folder } = await homeWithSocket({ files });
    const terminal = await Terminal.start(home);
    await until(() => existsSync(folder) && readdirSync(folder).length === 2);
    // A newer Pi in another project must not get them.
    const other = await makeHome({ settings: { nvim: { enabled: true, folder } } });
    await RpcPi.start(other);
    const { stderr } = await neovim(
      home,
      folder,
      "cd src",
      "edit notes.md",
      'PiPrompt Say "hi" | now',
      "1,2PiSelection Explain",
      "$delete",
      "PiBuffer Review",
    );
    expect(stderr).toContain(`Sent to Pi in ${home.project}`);
    await until(() => model.requests.length === 3);
    expect(model.requests.map(({ last }) => last)).toEqual([
      'Say "hi" | now',
      "Explain\n\nsrc/notes.md, lines 1-2:\n````markdown\néén\n```\n````",
      "Review\n\nsrc/notes.md, with unsaved changes:\n````markdown\néén\n```\nthree\n````",
    ]);
    await terminal.waitFor("Review");
  },
);

test.skipIf(lacks("nvim"))("nvim passes over a dead socket, and says when no Pi listens", async () => {
  const { home, model, folder } = await homeWithSocket();
  const [older, newer] = [await RpcPi.start(home), await RpcPi.start(home)];
  await newer.kill("SIGKILL");
  await neovim(home, folder, "PiPrompt Hello");
  await older.waitFor("agent_settled");
  expect(model.requests[0].last).toBe("Hello");
  await older.quit();
  expect((await neovim(home, folder, "PiPrompt Hello")).stderr).toContain("No Pi is listening");
});
