// The files of the working tree that a git command would write or remove, from the top of the repository.
// It may name too many, which costs a question; too few would let git half apply. In doubt it names all.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { attempt } from "../../../../kit/process/disk.ts";
import type { RealGit } from "./real-git.ts";

const NAMES = ["--name-only", "-z", "--no-renames", "--no-relative"];
const IN_PROGRESS = "--continue --skip --abort --resolved";

export function touchedBy(git: RealGit, top: string): string[] {
  const forecast = new Forecast(git, top);
  switch (git.subcommand) {
    case "switch":
    case "checkout":
      return forecast.switching();
    case "restore":
      return git.has("-S --staged") && !git.has("-W --worktree") ? [] : forecast.restoring(git.value("-s --source"));
    case "reset":
      return git.has("--hard --merge --keep") ? forecast.diff(git.operands[0] ?? "HEAD") : [];
    case "merge":
      return [...forecast.merging(), ...forecast.autostashed()];
    case "rebase":
      return [...forecast.rebasing(), ...forecast.autostashed()];
    case "pull":
      return forecast.pulling();
    case "cherry-pick":
    case "revert":
      return forecast.picking();
    case "stash":
      return forecast.stashing();
    case "clean":
      return forecast.cleaning();
    case "rm":
    case "mv":
      return git.has("--cached -n --dry-run") ? [] : forecast.moving();
    case "apply":
    case "am":
      return git.has("--check --cached --stat --numstat --show-current-patch") ? [] : forecast.patching();
    case "read-tree":
      return git.has("-u") ? forecast.all() : [];
    case "bisect":
    case "sparse-checkout":
      return /^(log|list|terms|view|visualize|help|check-rules)?$/.test(git.operands[0] ?? "") ? [] : forecast.all();
    case "checkout-index":
    case "filter-branch":
      return git.has("--prefix --temp") ? [] : forecast.all();
    default:
      return [];
  }
}

class Forecast {
  readonly #git: RealGit;
  readonly #top: string;

  constructor(git: RealGit, top: string) {
    this.#git = git;
    this.#top = top;
  }

  all(): string[] {
    return this.#tracked(":/");
  }

  /** With one revision, against the working tree. */
  diff(...args: string[]): string[] {
    return this.#git.names("diff", ...NAMES, ...args);
  }

  switching(): string[] {
    const git = this.#git;
    const [first, ...rest] = git.operands;
    const rewritesDirty = git.has("-f --force --discard-changes -m --merge");
    const dirty = rewritesDirty ? this.diff("HEAD") : [];
    if (first === undefined) return git.has("--orphan -p --patch --pathspec-from-file") ? this.all() : dirty;
    const target = git.args[0] === "--" ? undefined : this.#commit(first);
    if (target === undefined) return this.restoring(undefined);
    return rest.length > 0 ? this.diff(target, "--", ...rest) : [...this.diff("HEAD", target, "--"), ...dirty];
  }

  restoring(source: string | undefined): string[] {
    const from = source ?? (this.#git.has("-S --staged") ? "HEAD" : undefined);
    return this.diff(...(from ? [from] : []), "--", ...this.#git.operands);
  }

  merging(revisions = this.#git.operands): string[] {
    if (this.#git.has(IN_PROGRESS)) return this.diff("HEAD");
    const form = this.#git.has("--allow-unrelated-histories") ? ".." : "...";
    const merged = revisions.length > 0 ? revisions : ["@{upstream}"];
    return merged.flatMap((revision) => this.diff(`HEAD${form}${revision}`, "--"));
  }

  rebasing(): string[] {
    const git = this.#git;
    if (git.has(IN_PROGRESS)) {
      const start = this.#stateOf("orig-head") ?? "ORIG_HEAD";
      return [...this.diff(start, "--"), ...this.#changedIn(`HEAD..${start}`)];
    }
    if (git.has("--root")) return [...this.all(), ...this.#changedIn(git.operands[0] ?? "HEAD")];
    const [upstream = "@{upstream}", branch = "HEAD"] = git.operands;
    const bases = [git.value("--onto") ?? upstream, branch];
    return [...bases.flatMap((base) => this.diff("HEAD", base, "--")), ...this.#changedIn(`${upstream}..${branch}`)];
  }

  /** Uncommitted changes, if git puts them aside first, or brings them back after a stop. */
  autostashed(): string[] {
    const git = this.#git;
    const stash = this.#stateOf("autostash") ?? git.ask("rev-parse", "--quiet", "--verify", "MERGE_AUTOSTASH");
    if (stash) return this.diff(`${stash}^`, stash, "--");
    const isSet = git.ask("config", "--bool", "--get-regexp", String.raw`^(pull|merge|rebase)\.autostash$`);
    const stashes = git.has("--autostash") || (isSet?.includes(" true") && !git.has("--no-autostash"));
    return stashes ? this.diff("HEAD") : [];
  }

  /** What it brings is known only after a fetch, which the pull then finds done. */
  pulling(): string[] {
    const git = this.#git;
    const { status, stderr } = git.try("fetch", ...(git.has("-q --quiet") ? ["--quiet"] : []), ...git.operands);
    if (status !== 0) return [];
    // With a branch named, the pull says all that again.
    if (git.operands.length < 2) process.stderr.write(stderr);
    const isSet = (git.ask("config", "--get-regexp", String.raw`^(pull|branch\..*)\.rebase$`) ?? "") !== "";
    const replayed = git.has("-r --rebase") || isSet ? this.#changedIn("FETCH_HEAD..HEAD") : [];
    const incoming = this.merging(["FETCH_HEAD"]);
    return [...incoming, ...(incoming.length > 0 ? replayed : []), ...this.autostashed()];
  }

  /** How many commits are left after a stop is not looked up. */
  picking(): string[] {
    const git = this.#git;
    if (!git.has(IN_PROGRESS)) return this.#changedIn("--no-walk", ...git.operands);
    return this.#textOf("sequencer/todo") === undefined ? this.diff("HEAD") : this.all();
  }

  stashing(): string[] {
    const git = this.#git;
    const isNamed = /^[a-z]+$/.test(git.args[0] ?? "");
    const [action, ...rest] = isNamed ? git.operands : ["push", ...git.operands];
    if (action === "pop" || action === "apply" || action === "branch") {
      const named = rest[action === "branch" ? 1 : 0] ?? "0";
      const stash = /^\d+$/.test(named) ? `stash@{${named}}` : named;
      return [
        ...(action === "branch" ? this.diff("HEAD", `${stash}^`, "--") : []),
        ...this.diff(`${stash}^`, stash, "--"),
        ...git.names("ls-tree", "-rz", "--name-only", "--full-tree", `${stash}^3`),
      ];
    }
    if (action !== "push" && action !== "save") return [];
    const paths = action === "push" && rest.length > 0 ? rest : [":/"];
    const ignoring = git.has("-a --all") ? [] : ["--exclude-standard"];
    const untracked = git.has("-u --include-untracked -a --all")
      ? this.#tracked("--others", ...ignoring, "--", ...paths)
      : [];
    return [...this.diff("HEAD", "--", ...paths), ...untracked];
  }

  cleaning(): string[] {
    const git = this.#git;
    if (git.has("-n --dry-run -i --interactive")) return [];
    const loud = git.args.map((arg) => (/^-[a-zX]+$/.test(arg) ? arg.replaceAll("q", "n") : arg));
    const dryRun = ["-c", "core.quotePath=false", "clean", "-n", ...loud.filter((arg) => arg !== "--quiet")];
    const listed = [...(git.ask(...dryRun) ?? "").matchAll(/^Would remove (.+)$/gm)];
    return listed.map(([, path = ""]) => this.#routeOf(path));
  }

  moving(): string[] {
    const { operands, subcommand } = this.#git;
    const target = subcommand === "mv" ? operands.slice(-1).map((path) => this.#routeOf(path)) : [];
    return [...this.#tracked("--", ...operands), ...target];
  }

  /** `am` works from the top, and `apply` passes over what lies beyond the working folder. */
  patching(): string[] {
    const git = this.#git;
    const patches = git.operands.map((path) => resolve(git.folder, path));
    const place = git.subcommand === "am" ? ["-C", this.#top] : [];
    const isPlain = patches.length > 0 && !git.has("-p --directory");
    const rows = isPlain ? git.names(...place, "apply", "--numstat", "-z", ...patches) : [];
    if (rows.length === 0) return this.all();
    const texts = patches.map((path) => attempt(() => readFileSync(path, "utf8")) ?? "");
    const renamed = texts.flatMap((text) => text.match(/(?<=^rename from ).+/gm) ?? []);
    return [...rows.map((row) => row.split("\t").slice(2).join("\t")), ...renamed];
  }

  #tracked(...args: string[]): string[] {
    return this.#git.names("ls-files", "-z", "--full-name", ...args);
  }

  #changedIn(...range: string[]): string[] {
    return this.#git.names("log", "--format=", "-m", ...NAMES, ...range, "--");
  }

  #routeOf(path: string): string {
    return relative(this.#top, resolve(this.#git.folder, path));
  }

  /** Of a rebase that has stopped. */
  #stateOf(name: string): string | undefined {
    return this.#textOf(`rebase-merge/${name}`) ?? this.#textOf(`rebase-apply/${name}`);
  }

  #textOf(route: string): string | undefined {
    const path = this.#git.ask("rev-parse", "--path-format=absolute", "--git-path", route) ?? "";
    return attempt(() => readFileSync(path, "utf8").trim());
  }

  /** A name that only a remote has is taken from there. */
  #commit(name: string): string | undefined {
    const own = this.#git.ask("rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`);
    return (
      own ??
      (this.#git.ask("for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${name}`) || undefined)
    );
  }
}
