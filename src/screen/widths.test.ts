import { expect } from "vitest";
import { makeHome, Terminal } from "../../test/harness/index.ts";
import { PUSHED, sh } from "./fixtures/repository.ts";
import { anthropicUsage, subscribe } from "./fixtures/subscription.ts";
import { MODES, terminalTest } from "./fixtures/terminal.ts";

const WIDE = "한글".repeat(50);
const WIDTHS = [200, 80, 40, 20];

// Pi's fullscreen renderer clips a wide line in silence, so this package measures what each component gives it.
const WITNESS = `import { appendFileSync } from "node:fs";
import { visibleWidth } from "@earendil-works/pi-tui";
export default (pi) => pi.on("session_start", (_event, { ui }) => {
  ui.setStatus("wide", "${WIDE}");
  ui.setWidget("witness", (tui) => {
    for (const part of tui.children) {
      const render = part.render.bind(part);
      part.render = (width) => {
        const lines = render(width);
        for (const line of lines) if (visibleWidth(line) > width) appendFileSync("../overflows", line + "\\n");
        return lines;
      };
    }
    return { render: (width) => ["width " + width + "."], invalidate() {} };
  });
});`;

terminalTest.each(MODES)("nothing overflows at 20, 40, 80 and 200 columns in %s mode (tmux)", async (tuiMode) => {
  const home = await makeHome({
    settings: {
      look: { header: "rose", frame: true, indicator: "rain" },
      footer: { aliases: { "stand-in": `모델${WIDE}` }, priorities: { quota: 99 } },
      presets: { list: [{ model: `wide/${WIDE}`, effort: "low" }] },
    },
    piSettings: { tuiMode },
    files: { "../overflows": "" },
  });
  sh(home, `${PUSHED}; git switch -qc ${WIDE.slice(50)}`);
  home.write(`docs/${WIDE.slice(50)}.md`, "new\n");
  const { args } = await subscribe(home, "anthropic", anthropicUsage);
  const witness = home.write("../witness.ts", WITNESS);
  const terminal = await Terminal.start(home, { args: [...args, "-e", witness], columns: 200, rows: 40, ready: "78%" });
  const throughWidths = async (shown) => {
    for (const columns of [...WIDTHS, 200]) {
      terminal.resize(columns, 40);
      await terminal.waitFor(`width ${columns}.`);
      await terminal.waitFor(shown);
    }
  };
  await terminal.submit(`/name ${WIDE} is its name`);
  await throughWidths(/Docs 1.*모델.*build.*78%/s);

  const reply = Promise.withResolvers<string>();
  home.model.script(() => reply.promise);
  await terminal.submit(`${WIDE} is the task`);
  for (const look of ["rose", "synthwave", "sword"]) {
    await terminal.submit(`/rig look ${look}`);
    await terminal.waitFor(`Saved the look ${look}`);
    await throughWidths("Working");
  }
  reply.resolve("Finished.");
  await terminal.waitFor("Finished.");

  const dialogs = {
    rig: "pi-rig ·",
    "rig actions": "Actions",
    "rig look": "Choose a look",
    zentui: "Look ·",
    presets: "Presets",
    effort: "Thinking level",
    "quota config": "Quota ·",
    "focus config": "Reading column",
  };
  for (const [command, title] of Object.entries(dialogs)) {
    await terminal.submit(`/${command}`);
    await terminal.waitFor(title);
    // With the column off, the dialog has the terminal's width.
    if (command === "focus config") terminal.press("k", "l");
    await throughWidths(title);
    terminal.press("Escape");
    await terminal.waitForGone(title);
  }
  expect(home.read("../overflows")).toBe("");
  expect(terminal.tmux("display-message", "-p", "#{pane_dead}")).toBe("0\n");
});

terminalTest.each(MODES)("a long menu fits a small screen, with whole hints, in %s mode (tmux)", async (tuiMode) => {
  const terminal = await Terminal.start(await makeHome({ piSettings: { tuiMode } }), { columns: 40, rows: 18 });
  const menus = {
    rig: /pi-rig ·.*guard +on +~\d+ tokens\n/s,
    "rig actions": /Actions.*\/effort +off +ctrl\+alt\+t\n/s,
  };
  for (const [command, top] of Object.entries(menus)) {
    await terminal.submit(`/${command}`);
    const screen = await terminal.waitFor("esc close");
    expect(screen).toMatch(top);
    expect(screen).not.toMatch(/…|·\n/);
    terminal.press("Escape");
    await terminal.waitForGone("esc close");
  }
  await terminal.submit("/zentui");
  await terminal.waitFor("Editor frame");
  terminal.resize(20, 24);
  await terminal.waitFor(/→ Editor f… +off\n/);
});
