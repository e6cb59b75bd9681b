import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, lacks, makeHome, Terminal, until } from "../../test/harness/index.ts";

const LISTENING = "esc closes";

test.skipIf(lacks("tmux")).each(["fullscreen", "regular"])(
  "a long command scrolls above its choices, and keys typed as it opens do nothing (%s, tmux)",
  async (tuiMode) => {
    const home = await makeHome({ piSettings: { tuiMode } });
    const command = ["touch made # \u001b]0;unseen\u0007", ...Array.from({ length: 199 }, (_, at) => `: 줄 ${at + 2}`)];
    const drafted = Promise.withResolvers();
    home.model.script(() => drafted.promise.then(() => call("bash", { command: command.join("\n") })), "All done.");
    const terminal = await Terminal.start(home, { args: ["--perm", "smart"], columns: 80, rows: 24 });
    await terminal.submit("Go");
    terminal.type("my draft");
    await terminal.waitFor("my draft");
    drafted.resolve();
    await until(() => {
      terminal.press("Space");
      return terminal.screen().includes("waiting for typing to pause");
    });
    terminal.press("Space", "Enter", "1");

    const screen = await terminal.waitFor(LISTENING);
    expect(existsSync(home.path("made"))).toBe(false);
    expect(screen).toMatch(
      /Pi: bash: `touch made`[\s\S]*\\u\{1b\}\]0;unseen[\s\S]*more below[\s\S]*1 Yes, once[\s\S]*5 No, with/,
    );
    terminal.press(...Array(50).fill("PageDown"));
    expect(await terminal.waitFor("200 of 200")).toContain("1 Yes, once");
    terminal.resize(24, 24);
    terminal.press("Enter");
    await terminal.waitFor("All done.");
    expect([existsSync(home.path("made")), terminal.screen().includes("my draft")]).toEqual([true, true]);
  },
);

test.skipIf(lacks("tmux"))("Alt+M switches the mode, and a diff is declined with a message (tmux)", async () => {
  const home = await makeHome({ files: { "a.txt": "old" } });
  const edit = call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] });
  home.model.script(edit, ({ last }) => `Heard: ${last.split("They say:")[1]}`);
  const terminal = await Terminal.start(home, { ready: "net ask-untrusted" });
  for (const mode of ["smart", "reader"]) {
    terminal.press("M-m");
    await terminal.waitFor(`Mode ${mode}`);
  }
  await terminal.submit("Go");
  expect(await terminal.waitFor(LISTENING)).toMatch(/ -old\n \+new[\s\S]*always for this project: write:\.\/a\.txt/);
  terminal.press("5");
  await terminal.waitFor("do instead?");
  await terminal.submit("Leave it");
  await terminal.waitFor(/Heard: +Leave it/);
  expect(home.read("a.txt")).toBe("old");
});

test.skipIf(lacks("tmux"))("where Option+M types a symbol, the mode's key can be rebound (tmux)", async () => {
  const home = await makeHome({ settings: { keys: { bindings: { "guard.cycle": "f6" } } } });
  const terminal = await Terminal.start(home);
  terminal.type("µ");
  terminal.press("F6");
  expect(await terminal.waitFor("Mode smart")).toContain("µ");
});

test.skipIf(lacks("tmux"))("the dialog closes when another screen answers (tmux)", async () => {
  const home = await makeHome({ bare: true });
  const extension = `import { existsSync } from "node:fs";
    import { Approvals } from "${import.meta.dirname}/../kit/owners/approvals.ts";
    import { Lifetime } from "${import.meta.dirname}/../kit/owners/lifetime.ts";
    export default (pi) => {
      const lifetime = new Lifetime(pi);
      const approvals = new Approvals(lifetime);
      approvals.attach(() => new Promise((answer) =>
        lifetime.every(20, () => existsSync("tap") && answer({ status: "answered", choice: "by-phone" }))));
      pi.registerCommand("question", { handler: async (_args, ctx) =>
        ctx.ui.notify((await approvals.ask({ asker: "Pi", title: "Well?", choices: [{ id: "a", label: "A" }] })).choice) });
    };`;
  const terminal = await Terminal.start(home, { args: ["-e", home.write("screens.ts", extension)] });
  await terminal.submit("/question");
  await terminal.waitFor(LISTENING);
  home.write("tap", "");
  await terminal.waitFor("by-phone");
  expect(await terminal.waitForGone(LISTENING)).not.toContain("Well?");
});
