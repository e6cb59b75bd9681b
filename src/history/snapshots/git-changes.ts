// What a rewind does to one repository. What git has lost comes back with the files. Commits that the agent added are
// taken back only by a choice of their own, and never once a remote has them.
import { createHash } from "node:crypto";
import { basename, dirname, relative } from "node:path";
import { plural } from "../../kit/output/text.ts";
import { Git } from "../../kit/process/git.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { gitName } from "./git-names.ts";
import { hasSameOperation, isCheckedOutElsewhere, operationIn, worktreeOf } from "./git-state.ts";
import { lostObjects } from "./lost-objects.ts";
import { commitOf, describeRef, refsOf, STASH_LOG, stashesOf, stashLog } from "./refs.ts";
import type { RepositoryState } from "./repositories.ts";
import type { SnapshotStore } from "./store.ts";

/** A file of the repository, with its new text or the store's file that holds its content. */
export interface GitFile {
  path: string;
  text?: string;
  source?: string;
  mode?: number;
}

export interface GitChange {
  /** The same for the same thing between any two snapshots. */
  name: string;
  folder: string;
  /** Such as `branch feature`. */
  what: string;
  /** It is made only if the agent's commits are taken back. */
  takesCommits?: boolean;
  /** Why it is never made. */
  refusal?: string;
  /** The names of changes without which this one would leave the repository at odds with itself. */
  needs?: string[];
  isObjects?: boolean;
  /** It takes nothing away, so it is made whoever else has changed the same thing. */
  onlyAdds?: boolean;
  files: GitFile[];
  /** Files of the repository that go. */
  deletes?: string[];
  deletesRef?: string;
}

export interface RepositoryPair {
  folder: string;
  /** Undefined when the repository is gone. */
  now: RepositoryState | undefined;
  target: RepositoryState;
}

const GONE: Omit<RepositoryState, "own"> = { files: {}, objects: {}, missedBytes: 0 };
/** git's settings, and what it cannot work without. */
const LASTING =
  /^(config|config\.worktree|description|shallow|sharedindex\.\w+|(hooks|info|objects\/info|reftable)\/.*)$/;
const SETTINGS = /^(config|hooks\/.*|info\/(exclude|attributes|sparse-checkout))$/;
/** The rig's own branches, for isolated children. */
const CHILD_BRANCH = "refs/heads/rig/";

export class RepositoryRewind {
  readonly #store: SnapshotStore;
  readonly #folder: string;
  readonly #now: RepositoryState;
  readonly #target: RepositoryState;
  readonly #nowRefs: Map<string, string>;
  readonly #targetRefs: Map<string, string>;
  readonly #git: Git;

  constructor(store: SnapshotStore, { folder, now, target }: RepositoryPair) {
    this.#store = store;
    this.#folder = folder;
    this.#now = now ?? { ...GONE, own: target.own };
    this.#target = target;
    this.#nowRefs = refsOf(store.vault, this.#now);
    this.#targetRefs = refsOf(store.vault, target);
    this.#git = new Git({ cwd: store.root, env: { GIT_DIR: folder, GIT_WORK_TREE: store.root } });
  }

  /** The names of all that differs, found without a look at the repository itself. */
  async differences(): Promise<string[]> {
    const now = this.#now;
    const target = this.#target;
    const paths = new Set([...Object.keys(now.files), ...Object.keys(target.files)]);
    const files = [...paths].filter(
      (path) => now.files[path]?.key !== target.files[path]?.key && path !== this.#indexPath,
    );
    const index = (await this.#hasSameIndex()) ? [] : [this.#indexPath];
    const objects = JSON.stringify(now.objects) === JSON.stringify(target.objects) ? [] : ["objects"];
    const things = [...this.#changedRefs().map((name) => `ref ${name}`), ...files, ...index, ...objects];
    return things.map((thing) => gitName(this.#folder, thing));
  }

  async changes(): Promise<GitChange[]> {
    const branches = this.#changedRefs().filter((name) => name !== "HEAD" && name !== "refs/stash");
    const refs: GitChange[] = [];
    for (const name of branches) refs.push(...(await this.#refChange(name)));
    refs.push(...(await this.#headChange(refs)));
    const objects = await lostObjects(this.#store, this.#git, this.#now, this.#target);
    const objectChange =
      objects.length > 0 ? [{ ...this.#change("objects", "objects", objects), isObjects: true }] : [];
    return [
      ...objectChange,
      ...this.#fileChanges(),
      ...this.#stashChange(),
      ...refs,
      ...(await this.#indexChange(refs)),
    ];
  }

  get #indexPath(): string {
    return `${this.#target.own}index`;
  }

  #changedRefs(): string[] {
    const names = new Set([...this.#nowRefs.keys(), ...this.#targetRefs.keys()]);
    return [...names].filter((name) => this.#nowRefs.get(name) !== this.#targetRefs.get(name));
  }

  async #refChange(name: string): Promise<GitChange[]> {
    const now = this.#nowRefs.get(name);
    const wanted = this.#targetRefs.get(name);
    const change = this.#change(`ref ${name}`, describeRef(name), this.#refFiles(name));
    if (now === undefined) return [change];
    // A remote branch says what the remote has, and a child's belongs to its ledger.
    if (!/^refs\/(heads|tags)\//.test(name) || name.startsWith(CHILD_BRANCH)) return [];
    if (isCheckedOutElsewhere(this.#store.vault, this.#now, name)) {
      return [{ ...change, refusal: "it is checked out in another worktree" }];
    }
    const added = await this.#commitsAdded(commitOf(name, this.#nowRefs));
    const refusal = added.isPushed
      ? `its new commits are on a remote; before, it was ${wanted?.slice(0, 12) ?? "not there"}`
      : undefined;
    if (wanted === undefined) {
      const needs = this.#nowRefs.get("HEAD") === `ref: ${name}` ? [gitName(this.#folder, "ref HEAD")] : [];
      return [{ ...change, what: `new ${change.what}`, takesCommits: true, refusal, deletesRef: name, needs }];
    }
    if (added.count === 0) return [change];
    const { code } = await this.#git.attempt(["merge-base", "--is-ancestor", wanted, now]);
    // After an amend, a rebase or a reset, the branch has lost commits.
    if (code === 1) return [{ ...change, refusal }];
    return [{ ...change, what: `${plural(added.count, "commit")} on ${change.what}`, takesCommits: true, refusal }];
  }

  async #headChange(branches: GitChange[]): Promise<GitChange[]> {
    const now = this.#nowRefs.get("HEAD");
    const wanted = this.#targetRefs.get("HEAD");
    if (wanted === undefined || now === wanted) return [];
    const where = wanted.startsWith("ref: ") ? describeRef(wanted.slice("ref: ".length)) : wanted.slice(0, 12);
    const itsBranch = branches.filter(({ name }) => name === gitName(this.#folder, wanted.replace("ref: ", "ref ")));
    const isBranchGone = commitOf(wanted.slice("ref: ".length), this.#nowRefs) === undefined;
    const needs = isBranchGone ? itsBranch.map(({ name }) => name) : [];
    const change = { ...this.#change("ref HEAD", `HEAD at ${where}`, this.#refFiles("HEAD")), needs };
    // As with `git rebase --abort`, the commits of a rebase that is not finished are not kept.
    if (operationIn(this.#now)?.name === "rebase") return [change];
    const branch = branches.find(({ name }) => name === gitName(this.#folder, now?.replace("ref: ", "ref ") ?? ""));
    const added = branch && !branch.deletesRef ? undefined : await this.#commitsAdded(commitOf("HEAD", this.#nowRefs));
    // It stays with the agent's commits for as long as they do.
    if (added?.count) return added.isPushed ? [] : [{ ...change, takesCommits: true }];
    return branch?.refusal ? [] : [{ ...change, takesCommits: branch?.takesCommits && !branch.deletesRef }];
  }

  /** An index fits one commit, so it goes back only along with HEAD. A merge or rebase under way goes with it. */
  async #indexChange(refs: GitChange[]): Promise<GitChange[]> {
    const file = this.#keptFile(this.#indexPath);
    if (!file || (await this.#hasSameIndex())) return [];
    const [begun, wanted] = [this.#now, this.#target].map(operationIn);
    const files = [file, ...(wanted?.paths ?? []).flatMap((path) => this.#keptFile(path) ?? [])];
    const deletes = begun?.paths.filter((path) => !wanted?.paths.includes(path));
    const ended = begun ? `the index, without the unfinished ${begun.name}` : "the index";
    const what = wanted ? `the index, with its unfinished ${wanted.name}` : ended;
    const change = { ...this.#change(this.#indexPath, what, files), deletes };
    const branch = this.#targetRefs.get("HEAD")?.replace("ref: ", "ref ") ?? "";
    const moves = refs.filter(({ name }) =>
      [branch, "ref HEAD"].some((thing) => name === gitName(this.#folder, thing)),
    );
    const isMissing = !this.#now.files[this.#indexPath];
    const staysElsewhere = moves.length === 0 && commitOf("HEAD", this.#nowRefs) !== commitOf("HEAD", this.#targetRefs);
    if (!isMissing && (staysElsewhere || moves.some(({ refusal }) => refusal))) return [];
    if (isMissing) return [change];
    return [
      { ...change, takesCommits: moves.some(({ takesCommits }) => takesCommits), needs: moves.map(({ name }) => name) },
    ];
  }

  #stashChange(): GitChange[] {
    const { vault } = this.#store;
    const wanted = stashesOf(vault, this.#target);
    const present = this.#nowRefs.has("refs/stash") ? stashesOf(vault, this.#now) : new Map<string, string>();
    const lost = [...wanted.keys()].filter((id) => !present.has(id));
    if (lost.length === 0) return [];
    const all = new Map([...wanted, ...present]);
    const files = [
      { path: STASH_LOG, text: stashLog(all) },
      { path: "refs/stash", text: `${[...all.keys()].at(-1)}\n` },
    ];
    const what = lost.length === 1 ? "1 stash" : `${lost.length} stashes`;
    return [{ ...this.#change(STASH_LOG, what, files), onlyAdds: true }];
  }

  #fileChanges(): GitChange[] {
    const { own } = this.#target;
    const isBroken = !this.#nowRefs.has("HEAD") || !this.#now.files.config;
    const isWanted = (path: string): boolean => {
      if (path === this.#indexPath || path === `${own}HEAD`) return false;
      const isMissing = !this.#now.files[path];
      if (this.#isOfRemovedWorktree(path)) return true;
      if (path.startsWith("worktrees/") || path === "HEAD" || path === "index" || path === "logs/HEAD")
        return isMissing && isBroken;
      return LASTING.test(path) && (isMissing || (SETTINGS.test(path) && this.#hasLostLines(path)));
    };
    return Object.keys(this.#target.files)
      .filter(isWanted)
      .flatMap((path) => {
        const file = this.#keptFile(path);
        return file
          ? this.#change(path, SETTINGS.test(path) && !path.endsWith(".sample") ? path : "its own files", [file])
          : [];
      });
  }

  /** One inside the project comes back with the files. */
  #isOfRemovedWorktree(path: string): boolean {
    const { vault, root } = this.#store;
    const link = worktreeOf(vault, this.#target, path);
    return link !== undefined && isWithin(root, link) && worktreeOf(vault, this.#now, path) === undefined;
  }

  /** What was only added to a setting, such as an upstream, may stay. */
  #hasLostLines(path: string): boolean {
    const linesIn = ({ files }: RepositoryState): string[] =>
      this.#store.vault.text(files[path]?.key ?? "")?.split("\n") ?? [];
    if (this.#now.files[path]?.key === this.#target.files[path]?.key) return false;
    return !new Set(linesIn(this.#target)).isSubsetOf(new Set(linesIn(this.#now)));
  }

  /** The ref and its log. A move is logged, so that `git reflog` also finds what it left. */
  #refFiles(name: string): GitFile[] {
    const wanted = this.#targetRefs.get(name);
    if (wanted === undefined) return [];
    const prefix = name === "HEAD" ? this.#target.own : "";
    const logPath = `${prefix}logs/${name}`;
    const ref = { path: prefix + name, text: `${wanted}\n` };
    const logKey = this.#now.files[logPath]?.key;
    const log = logKey && this.#store.vault.text(logKey);
    if (log === undefined) return [...[this.#keptFile(logPath) ?? []].flat(), ref];
    const from = commitOf(name, this.#nowRefs);
    const to = commitOf(name, this.#targetRefs);
    if (!from || !to) return [ref];
    const line = `${from} ${to} pi-rig <> ${Math.floor(Date.now() / 1000)} +0000\trewind\n`;
    return [{ path: logPath, text: log + line }, ref];
  }

  /** The commits that no ref of the snapshot led to. Where git cannot tell, one is assumed. */
  async #commitsAdded(tip: string | undefined): Promise<{ count: number; isPushed: boolean }> {
    if (tip === undefined) return { count: 0, isPushed: false };
    const idsOf = (refs: [string, string][]): string[] =>
      refs.map(([, id]) => id).filter((id) => !id.startsWith("ref: "));
    const known = idsOf([...this.#targetRefs]);
    const remote = idsOf([...this.#nowRefs].filter(([name]) => name.startsWith("refs/remotes/")));
    const countBeyond = async (ids: string[]): Promise<number> => {
      const input = [tip, ...ids.map((id) => `^${id}`), ""].join("\n");
      const { code, stdout } = await this.#git.attempt(["rev-list", "--count", "--ignore-missing", "--stdin"], {
        input,
      });
      return code === 0 ? Number(stdout) : 1;
    };
    const count = await countBeyond(known);
    return { count, isPushed: count > 0 && remote.length > 0 && (await countBeyond([...known, ...remote])) < count };
  }

  /** By what is staged: git also rewrites the index just to note the files' dates. */
  async #hasSameIndex(): Promise<boolean> {
    if (!hasSameOperation(this.#now, this.#target)) return false;
    const [now, target] = [this.#now, this.#target].map(({ files }) => files[this.#indexPath]?.key);
    if (now === target || now === undefined || target === undefined) return now === target;
    return (await this.#staged(now)) === (await this.#staged(target));
  }

  async #staged(key: string): Promise<string> {
    const env = { GIT_INDEX_FILE: this.#store.vault.path(key) };
    const listed = await this.#store.git(["ls-files", "-z", "--stage"], { env }).catch(() => key);
    return createHash("sha1").update(listed).digest("hex");
  }

  #keptFile(path: string): GitFile | undefined {
    const { vault } = this.#store;
    const held = this.#target.files[path];
    return held && vault.isIntact(held.key) ? { path, source: vault.path(held.key), mode: held.mode } : undefined;
  }

  #change(thing: string, what: string, files: GitFile[]): GitChange {
    const folder = this.#folder;
    const place = relative(this.#store.root, basename(folder) === ".git" ? dirname(folder) : folder);
    const isNested = place !== "" && !place.startsWith("..");
    return { name: gitName(folder, thing), folder, what: isNested ? `${what} in ${place}` : what, files };
  }
}
