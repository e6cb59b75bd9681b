import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { oneLine } from "../../kit/output/text.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { alignColumns } from "../../kit/ui/columns.ts";
import { showLiveList } from "../../kit/ui/live-list.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";
import { ThreadBrowser } from "./browser.ts";
import { GustClient } from "./client.ts";
import { Hold } from "./hold.ts";
import type { GustSettings } from "./index.ts";
import { titleOf } from "./thread-text.ts";
import { Workers } from "./workers.ts";

const REFRESH_MS = 3000;
const USAGE = "Use /gust, or /gust status | list | model [name] | process [stop] | hold [folder].";

export interface Gust {
  pi: ExtensionAPI;
  kit: Kit;
  settings: GustSettings;
  client: GustClient;
  workers: Workers;
  hold?: Hold;
}

type Subcommand = (gust: Gust, args: string, ctx: ExtensionContext) => Promise<void>;

export function createGust(pi: ExtensionAPI, kit: Kit, settings: GustSettings, cwd: string): Gust {
  const client = new GustClient(settings, cwd);
  return { pi, kit, settings, client, workers: new Workers(kit, client, settings) };
}

const browse: Subcommand = async (gust, _args, ctx) => {
  const threads = await gust.client.list();
  if (ctx.mode !== "tui") {
    const rows = threads.map((thread) => [thread.id, oneLine(thread.state), oneLine(thread.path), titleOf(thread)]);
    return say(ctx, alignColumns(rows).join("\n") || "Gust has no threads.");
  }
  await ctx.ui.custom<undefined>((tui, theme, _keys, done) => {
    const browser = new ThreadBrowser(gust, threads, { tui, theme, close: () => done(undefined) });
    return Object.assign(browser, { dispose: gust.kit.lifetime.every(REFRESH_MS, () => browser.refresh()) });
  });
};

const status: Subcommand = async ({ client, workers, settings, hold }, _args, ctx) => {
  const byState = Map.groupBy(await client.list(), ({ state }) => oneLine(state));
  const lines = [
    `Folder: ${client.folder}`,
    `Threads: ${[...byState].map(([state, threads]) => `${threads.length} ${state}`).join(", ") || "none"}`,
    `Workers: ${workers.isOn ? "on" : "off"}, with ${settings.model || "the chat's model"}`,
    `Hold: ${hold?.client.folder ?? "off"}`,
  ];
  say(ctx, lines.join("\n"));
};

const list: Subcommand = async ({ workers: { byThread }, kit }, _args, ctx) => {
  const ids = (): string[] => [...byThread.keys()];
  const rows = (shown: string[]): string[] =>
    alignColumns(
      shown
        .flatMap((id) => byThread.get(id) ?? [])
        .map(({ agent, state, thread, log }) => [
          agent,
          state,
          titleOf(thread),
          state === "working" ? (log.at(-1) ?? "") : "",
        ]),
    );
  if (byThread.size === 0) return say(ctx, "No worker has taken a thread. /gust process starts them.");
  if (ctx.mode !== "tui") return say(ctx, rows(ids()).join("\n"));
  const detail = (id: string, width: number): string[] =>
    byThread.get(id)?.log.flatMap((entry) => wrapTextWithAnsi(entry, width)) ?? [];
  await showLiveList(ctx, kit.lifetime, {
    title: "Gust workers",
    openLabel: "activity",
    ids,
    rows,
    detail,
    actions: [],
  });
};

const model: Subcommand = async ({ kit }, wanted, ctx) => {
  const names = ["inherit", ...ctx.modelRegistry.getAvailable().map(({ provider, id }) => `${provider}/${id}`)];
  if (!wanted && !ctx.hasUI) throw new Error("Name the model: /gust model provider/model, or inherit.");
  const index = wanted
    ? names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase())
    : await pick(ctx, "The model of new Gust workers", names);
  if (index === undefined) return;
  if (index < 0) throw new Error(`"${wanted}" is not an available provider/model. /gust model lists them.`);
  await kit.settings.save(["gust", "model"], index > 0 ? names[index] : undefined);
  say(ctx, `New workers use ${index > 0 ? names[index] : "the chat's model"}.`);
};

const processThreads: Subcommand = async ({ workers }, args, ctx) => {
  if (args.toLowerCase() === "stop") {
    workers.stop();
    return say(ctx, "Gust's workers are stopped.");
  }
  if (args) throw new Error(USAGE);
  if (!ctx.hasUI) throw new Error("Gust's workers need a Pi that keeps running. Start Pi without -p.");
  await workers.start();
  say(ctx, "Workers now take Gust's submitted threads. /gust list shows them; /gust process stop ends it.");
};

const hold: Subcommand = async (gust, folder, ctx) => {
  const earlier = gust.hold;
  const client = earlier && !folder ? undefined : new GustClient(gust.settings, ctx.cwd, folder);
  // A mistyped folder leaves the earlier hold in place.
  await client?.ctl(["status"]);
  gust.hold = undefined;
  await earlier?.end();
  if (!client) return say(ctx, "Gust's reloads are no longer held.");
  gust.hold = new Hold(gust.pi, client);
  if (!ctx.isIdle()) await gust.hold.pause();
  say(ctx, `Gust's reloads in ${client.folder} wait while the agent works. /gust hold ends it.`);
};

const SUBCOMMANDS = new Map(Object.entries({ "": browse, status, list, model, process: processThreads, hold }));

export async function runGust(gust: Gust, args: string, ctx: ExtensionContext): Promise<void> {
  const [word, rest] = splitWord(args);
  const subcommand = SUBCOMMANDS.get(word);
  if (!subcommand) throw new Error(USAGE);
  await subcommand(gust, rest, ctx);
}
