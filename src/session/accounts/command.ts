import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import { timeStamp } from "../../kit/output/time-stamp.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import { alignColumns } from "../../kit/ui/columns.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";
import {
  type Backup,
  deleteBackup,
  existingPath,
  listBackups,
  outdatedOrigin,
  restoreBackup,
  saveBackup,
} from "./backups.ts";

type Action = (name: string, ctx: ExtensionContext) => Promise<string | undefined>;

const NONE = "There is no backup. Use /auth-backup create <name>.";

const actions = new Map<string, Action>([
  ["list", async () => rowsOf(listBackups()).join("\n") || NONE],
  ["create", create],
  ["overwrite", onNamedOrPicked("Overwrite", overwrite)],
  ["restore", onNamedOrPicked("Restore", restore)],
  ["delete", onNamedOrPicked("Delete", remove)],
]);

const MENU = new Map<string, Action>([
  ["Restore this backup", restore],
  ["Save the present login over it", overwrite],
  ["Delete it", remove],
]);

export async function runAuthBackupCommand(args: string, ctx: ExtensionContext): Promise<void> {
  const [word, name] = splitWord(args);
  const action = word === "" && ctx.hasUI ? browse : actions.get(word || "list");
  if (!action) throw new Error(`/auth-backup has no "${word}". Use ${[...actions.keys()].join(", ")}.`);
  const message = await action(name, ctx);
  if (message) say(ctx, message);
}

function onNamedOrPicked(verb: string, action: Action): Action {
  return async (name, ctx) => {
    if (name) return action(name, ctx);
    const backups = listBackups();
    if (backups.length === 0) throw new Error(NONE);
    if (!ctx.hasUI) throw new Error(`Name the backup: /auth-backup ${verb.toLowerCase()} <name>.`);
    const picked = backups[(await pick(ctx, `${verb} which backup?`, rowsOf(backups))) ?? -1];
    return picked && action(picked.name, ctx);
  };
}

async function browse(_name: string, ctx: ExtensionContext): Promise<string | undefined> {
  const backups = listBackups();
  const index = await pick(ctx, "Login backups", ["+ New backup", ...rowsOf(backups)]);
  if (index === undefined) return undefined;
  const backup = backups[index - 1];
  if (!backup) return create("", ctx);
  return MENU.get((await ctx.ui.select(backup.name, [...MENU.keys()])) ?? "")?.(backup.name, ctx);
}

async function create(typed: string, ctx: ExtensionContext): Promise<string | undefined> {
  const name = typed || (ctx.hasUI ? (await ctx.ui.input("A name for the backup", "work"))?.trim() : "");
  if (name === undefined) return undefined;
  if (!name) throw new Error("A backup needs a name: /auth-backup create <name>.");
  await saveBackup(name, { overwrite: false });
  return `Saved the present login as ${name}.`;
}

async function overwrite(name: string, ctx: ExtensionContext): Promise<string | undefined> {
  if (!(await agrees(name, `Overwrite ${name}?`, ctx))) return undefined;
  await saveBackup(name, { overwrite: true });
  return `Saved the present login as ${name}.`;
}

async function remove(name: string, ctx: ExtensionContext): Promise<string | undefined> {
  if (!(await agrees(name, `Delete ${name}?`, ctx))) return undefined;
  await deleteBackup(name);
  return `Deleted ${name}.`;
}

async function restore(name: string, ctx: ExtensionContext): Promise<string | undefined> {
  existingPath(name);
  const origin = ctx.hasUI ? outdatedOrigin() : undefined;
  let saveTo: string | undefined;
  // Refreshed tokens and a login to another account look alike, so only the user can say.
  if (origin && origin !== name) {
    const update = `Update ${origin}: it is the same account`;
    const title = `Your login has changed since ${origin} was saved. Where should it be kept?`;
    const choice = await ctx.ui.select(title, [update, "In a new backup"]);
    if (!choice) return undefined;
    if (choice === update) saveTo = origin;
  }
  const savedAs = await restoreBackup(name, saveTo);
  await ctx.modelRegistry.refresh();
  const { model } = ctx;
  return [
    `Restored ${name}.`,
    savedAs && `The login before it is saved as ${savedAs}.`,
    model &&
      !ctx.modelRegistry.hasConfiguredAuth(model) &&
      `It has no login for ${model.provider}; use /model or /login.`,
  ]
    .filter(Boolean)
    .join(" ");
}

async function agrees(name: string, question: string, ctx: ExtensionContext): Promise<boolean> {
  existingPath(name);
  return !ctx.hasUI || ctx.ui.confirm(question, "The logins that it holds will be gone.");
}

function rowsOf(backups: Backup[]): string[] {
  return alignColumns(
    backups.map(({ name, savedAt, providers, isCurrent }) => [
      name,
      timeStamp(savedAt).replace(/-(\d\d)-(\d\d)-\d\d$/, " $1:$2"),
      providers ? oneLine(providers.join(", ")) : "damaged",
      isCurrent ? "(in use)" : "",
    ]),
  );
}
