import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, makeHome, Terminal, until } from "../../../test/harness/index.ts";
import { terminalTest } from "../fixtures/terminal.ts";

async function listening(options) {
  const home = await makeHome(options);
  const terminal = await Terminal.start(home, { args: ["--perm", "paranoid"] });
  terminal.tmux("pipe-pane", `cat >> ${home.write("../output", "")}`);
  // The same character also ends a title or a link.
  const ringsOnce = async (shown) => {
    await until(() => home.read("../output").includes(shown));
    return home
      .read("../output")
      .split("\x07")
      .slice(0, -1)
      .filter((before) => !/.[\]_][\dp][^\\]*$/s.test(before.slice(before.lastIndexOf("\x1b")))).length;
  };
  return { home, terminal, ringsOnce };
}

terminalTest(
  "the bell rings for a question and when Pi settles, but not for the user's own dialog (tmux)",
  async () => {
    const { home, terminal, ringsOnce } = await listening({ settings: { bell: { cooldownSeconds: 0 } } });
    await terminal.submit("/effort");
    expect(await ringsOnce("space favourite")).toBe(0);
    terminal.press("Escape");
    await terminal.waitForGone("space favourite");

    home.model.script(() => sleep(1600, call("bash", { command: "touch a" })), "Finished.");
    await terminal.submit("Go");
    expect(await ringsOnce("esc closes")).toBe(1);
    terminal.press("Escape");
    await terminal.waitFor(/Finished\.\s+─+\n/);
    await terminal.submit("/px:pi-ui-bell off");
    expect(await ringsOnce("The bell is off")).toBe(2);

    await terminal.submit("Again");
    await terminal.waitFor(/Done\.\s+─+\n/);
    await terminal.submit("/px:attension-core-test");
    expect(await ringsOnce("Rang the bell")).toBe(3);
  },
);

terminalTest("a second ring waits for the cooldown (tmux)", async () => {
  const { home, terminal, ringsOnce } = await listening({ settings: { bell: { cooldownSeconds: 600 } } });
  for (const reply of ["First.", "Second."]) {
    home.model.script(reply);
    await terminal.submit("Go on");
    await terminal.waitFor(new RegExp(`${reply}\\s+─+\\n`));
  }
  await terminal.submit("/bell status");
  expect(await ringsOnce("The bell is on")).toBe(1);
});

test("outside the terminal nothing rings or is drawn, and the screen's commands say why", async () => {
  const home = await makeHome({ settings: { look: { header: "rose", indicator: "rain" }, focus: { on: true } } });
  expect(await home.print("Hello")).toEqual({ code: 0, stdout: "Done.\n", stderr: "" });
  for (const command of ["/bell test", "/focus", "/rig look"]) {
    expect(await home.print(command)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs Pi's terminal"),
    });
  }
});
