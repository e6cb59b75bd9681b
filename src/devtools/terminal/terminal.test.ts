import { expect, test } from "vitest";
import { lacks, makeHome, Terminal } from "../../../test/harness/index.ts";
import { needsTerminal } from "./detect.ts";

test.each([
  "sudo apt update",
  "cd src && vim a.ts",
  "git log | less",
  "EDITOR=nano git -C app rebase -i HEAD~3",
  "git commit",
  "git add -p",
  "gh auth login",
  "python3.12",
  "read -p 'Name? ' name; echo $name",
  "docker run -it debian",
  "sqlite3 app.db",
])("%s needs the terminal", (line) => expect(needsTerminal(line)).toBe(true));

test.each([
  "echo sudo",
  "grep -r vim .",
  "node build.js",
  "python3 --version",
  "echo 'print(1)' | python3",
  "git commit -am fix",
  "while read line; do echo $line; done < list",
  "sqlite3 app.db .tables",
  "echo 'unclosed",
])("%s does not", (line) => expect(needsTerminal(line)).toBe(false));

test.skipIf(lacks("tmux")).each(["regular", "fullscreen"])(
  "in the %s TUI, a command gets the keyboard, nothing typed is recorded, and the screen returns (tmux)",
  async (tuiMode) => {
    const home = await makeHome({
      piSettings: { tuiMode },
      files: { "ask.sh": 'printf "Word: "; read w; echo "got $w"; exit 4' },
    });
    home.model.script("An earlier answer.");
    const terminal = await Terminal.start(home);
    await terminal.submit("Hello");
    await terminal.waitFor("An earlier answer.");
    await terminal.submit("!i sh ask.sh");
    await terminal.waitFor("Word:");
    await terminal.submit("hunter2");
    await terminal.waitFor(/got hunter2\s+Exit code 4/);
    terminal.press("Enter");
    expect(await terminal.waitFor("exited with code 4")).toContain("An earlier answer.");

    await terminal.submit("!i echo $((6*7)); sleep 600");
    await terminal.waitFor(/^42$/m);
    terminal.press("C-c");
    await terminal.waitFor("Exit code 130");
    terminal.press("Enter");
    await terminal.waitFor("exited with code 130");
    await terminal.submit("Again");
    await terminal.waitFor("Done.");
    expect(home.model.requests[1].text).toContain("exited with code 4");
    expect(home.model.requests[1].text).not.toContain("hunter2");
  },
);

test.skipIf(lacks("tmux"))("PI_INTERACTIVE_BASH_ALL hands over every command (tmux)", async () => {
  const terminal = await Terminal.start(await makeHome({ env: { PI_INTERACTIVE_BASH_ALL: "1" } }));
  await terminal.submit("!test -t 0");
  expect(await terminal.waitFor("Press Enter")).toContain("Exit code 0");
});
