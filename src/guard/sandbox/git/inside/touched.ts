// The files of the working tree that a git command would write or remove, from the top of the repository.
// It may name too many, which costs a question; too few would let git half apply.
import { parseOptions } from "../../../../kit/process/shell/options.ts";
import { literal } from "../../../../kit/process/shell/types.ts";
import type { RealGit } from "./real-git.ts";

const VALUED = "-b -B -c -C -m -s -X -F --orphan --source --onto --strategy --strategy-option --message --exec --depth";
const NAMES = ["--name-only", "-z", "--no-renames", "--no-relative"];
const IN_PROGRESS = "--continue --skip --abort";

export function touchedBy(git: RealGit): string[] {
  const call = new Call(git);
  switch (git.subcommand) {
    case "switch":
    case "checkout":
      return call.switching();
    case "restore":
      return call.has("-S --staged") && !call.has("-W --worktree") ? [] : call.restoring(call.value("-s --source"));
    case "reset":
      return call.has("--hard --merge --keep") ? call.diff(call.operands[0] ?? "HEAD") : [];
    case "merge":
      return call.has(IN_PROGRESS) ? call.diff("HEAD") : call.merging(call.revisions("@{upstream}"));
    case "rebase":
      return call.rebasing();
    case "pull":
      return call.pulling();
    case "cherry-pick":
    case "revert":
      return call.has(IN_PROGRESS) ? call.diff("HEAD") : call.changedIn("--no-walk", ...call.revisions("HEAD"));
    case "stash":
      return call.stashing();
    case "rm":
    case "mv":
      return call.has("--cached -n --dry-run")
        ? []
        : git.names("ls-files", "-z", "--full-name", "--", ...call.operands);
    case "apply":
    case "am":
      return call.has("--check --cached --stat --numstat") ? [] : call.patching();
    default:
      return [];
  }
}

class Call {
  readonly operands: string[];
  readonly #git: RealGit;
  readonly #options: ReturnType<typeof parseOptions>;

  constructor(git: RealGit) {
    this.#git = git;
    // To these, `-m` means a merge.
    const valued = /^(switch|checkout|restore|rebase)$/.test(git.subcommand) ? VALUED.replace("-m ", "") : VALUED;
    this.#options = parseOptions(git.args.map(literal), valued);
    this.operands = this.#options.operands.map(({ text }) => (text === "-" ? "@{-1}" : text));
  }

  has(flags: string): boolean {
    return this.#options.find(flags) !== undefined;
  }

  value(flags: string): string | undefined {
    return this.#options.values(flags)[0]?.text;
  }

  revisions(usual: string): string[] {
    return this.operands.length > 0 ? this.operands : [usual];
  }

  /** With one revision, against the working tree. */
  diff(...args: string[]): string[] {
    return this.#git.names("diff", ...NAMES, ...args);
  }

  changedIn(...range: string[]): string[] {
    return this.#git.names("log", "--format=", "-m", ...NAMES, ...range, "--");
  }

  switching(): string[] {
    const [first, ...rest] = this.operands;
    const forced = this.has("-f --force --discard-changes") ? this.diff("HEAD") : [];
    if (first === undefined)
      return this.has("--orphan") ? this.#git.names("ls-files", "-z", "--full-name", ":/") : forced;
    const target = this.#git.args[0] === "--" ? undefined : this.#commit(first);
    if (target === undefined) return this.restoring(undefined);
    return rest.length > 0 ? this.diff(target, "--", ...rest) : [...this.diff("HEAD", target, "--"), ...forced];
  }

  restoring(source: string | undefined): string[] {
    const from = source ?? (this.has("-S --staged") ? "HEAD" : undefined);
    return this.diff(...(from ? [from] : []), "--", ...this.operands);
  }

  merging(revisions: string[]): string[] {
    return revisions.flatMap((revision) => this.diff(`HEAD...${revision}`, "--"));
  }

  rebasing(): string[] {
    if (this.has(IN_PROGRESS)) return [...this.diff("ORIG_HEAD", "--"), ...this.changedIn("HEAD..ORIG_HEAD")];
    const [upstream = "@{upstream}", branch = "HEAD"] = this.operands;
    return [...this.diff("HEAD", this.value("--onto") ?? upstream, "--"), ...this.changedIn(`${upstream}..${branch}`)];
  }

  /** What it brings is known only after a fetch, which the pull then finds done. */
  pulling(): string[] {
    const { status, stderr } = this.#git.try("fetch", ...(this.has("-q --quiet") ? ["--quiet"] : []), ...this.operands);
    if (status !== 0) return [];
    process.stderr.write(stderr);
    const isSet = (this.#git.ask("config", "--get", "pull.rebase") ?? "false") !== "false";
    const replayed = this.has("-r --rebase") || isSet ? this.changedIn("FETCH_HEAD..HEAD") : [];
    const incoming = this.merging(["FETCH_HEAD"]);
    return incoming.length > 0 ? [...incoming, ...replayed] : [];
  }

  stashing(): string[] {
    const isNamed = /^[a-z]+$/.test(this.#git.args[0] ?? "");
    const [action, ...rest] = isNamed ? this.operands : ["push", ...this.operands];
    if (action === "pop" || action === "apply") {
      const stash = /^\d*$/.test(rest[0] ?? "") ? `stash@{${rest[0] ?? 0}}` : (rest[0] ?? "");
      return [
        ...this.diff(`${stash}^`, stash, "--"),
        ...this.#git.names("ls-tree", "-rz", "--name-only", "--full-tree", `${stash}^3`),
      ];
    }
    if (action !== "push" && action !== "save") return [];
    const paths = action === "push" && rest.length > 0 ? rest : [":/"];
    const others = ["ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--", ...paths];
    const untracked = this.has("-u --include-untracked -a --all") ? this.#git.names(...others) : [];
    return [...this.diff("HEAD", "--", ...paths), ...untracked];
  }

  patching(): string[] {
    const rows = this.operands.length > 0 ? this.#git.names("apply", "--numstat", "-z", ...this.operands) : [];
    return rows.map((row) => row.split("\t").slice(2).join("\t"));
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
