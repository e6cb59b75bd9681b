// The longest pause of real Pi's event loop while a long document is previewed.
import { readFileSync } from "node:fs";
import { findProgram } from "../src/kit/process/processes.ts";
import { packagePath } from "../src/kit/storage/paths.ts";
import { Home } from "../test/harness/home.ts";
import { call } from "../test/harness/model.ts";
import { Terminal } from "../test/harness/terminal.ts";
import type { Benchmark, Figure } from "./measure.ts";
import { STALL_PROBE } from "./stall-probe.ts";

const benchmark: Benchmark = async () => {
  if (!findProgram("tmux") || !findProgram("chromium")) return "it needs tmux and chromium.";
  const report = readFileSync(packagePath("src/documents/preview/fixtures/report.md"), "utf8");
  const files = { "probe.ts": STALL_PROBE, "report.md": report, "long.md": `${report.repeat(1000)}\nThe end.` };
  const home = await Home.create({ files });
  try {
    const terminal = await Terminal.start(home, { args: ["-e", home.path("probe.ts")] });
    let turns = 0;
    const turn = async (...calls: ReturnType<typeof call>[]): Promise<void> => {
      home.model.script(...calls, `Turn ${++turns} is over.`);
      await terminal.submit(`Start ${turns}.`);
      await terminal.waitFor(`Turn ${turns} is over.`);
    };
    const stall = async (): Promise<number> => {
      const shown = new RegExp(`Turn ${turns} is over\\.\\s+([\\d.]+)`);
      await terminal.submit("/stall");
      return Number(shown.exec(await terminal.waitFor(shown))?.[1]);
    };
    const exporting = (path: string, format: string) => async (): Promise<void> => {
      await turn(call("use_tool", { tool: "preview_export", args: { path, format } }));
      if (!home.model.requests.at(-1)?.last.startsWith("Saved-To:")) throw new Error(terminal.screen());
    };
    const cases = {
      "1 MB in the terminal": async (): Promise<void> => {
        await turn();
        await terminal.submit("/preview long.md");
        await terminal.waitFor("esc close");
        terminal.press("End");
        await terminal.waitFor("The end.");
        terminal.press("q");
        await terminal.waitForGone("esc close");
      },
      "1 MB to HTML": exporting("long.md", "html"),
      "a page with diagrams to PDF": exporting("report.md", "pdf"),
    };
    // Pi's own first request and the guard's first call load code, which is not the preview's stall.
    await turn(call("read", { path: "report.md" }));
    await stall();
    const figures: Figure[] = [];
    for (const [name, run] of Object.entries(cases)) {
      const started = performance.now();
      await run();
      const detail = `it took ${((performance.now() - started) / 1000).toFixed(1)} s`;
      figures.push({ name: `Longest stall, ${name}`, value: await stall(), unit: "ms", atMost: 100, detail });
    }
    return figures;
  } finally {
    await home.dispose();
  }
};

export default benchmark;
