// Random trees, random work by a child and the user, and a fault at any step. The model is the bytes that each had.
import { existsSync, readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { contentsOf, Project } from "./fixtures/project.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 12);
const SEED = Number(process.env.PROPERTY_SEED ?? 20_260_101);

/** A full disk fails one step. After a kill no step runs, not even one that clears up. */
const faults = vi.hoisted(() => {
  const state = { kind: "none", steps: "all", left: 0, struck: false };
  const strike = (step) => {
    if (state.kind === "kill" && state.struck) throw new Error("Injected kill");
    if (state.kind === "none" || state.struck || (state.steps !== "all" && state.steps !== step)) return;
    if (state.left-- > 0) return;
    state.struck = true;
    throw Object.assign(new Error("Injected fault"), { code: "ENOSPC" });
  };
  const failing = (module, names, step) => {
    const wrap =
      (name) =>
      (...args) => {
        strike(name === "renameSync" ? "rename" : step);
        return module[name](...args);
      };
    return { ...module, ...Object.fromEntries(names.map((name) => [name, wrap(name)])) };
  };
  return { state, failing };
});
vi.mock("node:fs", async (real) => faults.failing(await real(), ["renameSync", "writeFileSync", "rmSync"], "disk"));
vi.mock("node:fs/promises", async (real) => faults.failing(await real(), ["rename", "rm", "writeFile"], "disk"));
vi.mock("../../kit/process/processes.ts", async (real) => faults.failing(await real(), ["run"], "git"));

const PATHS = [
  "a",
  "b",
  "c",
  "d",
  "d/a",
  "d/e/a",
  "data",
  "data/a",
  "x.log",
  "d/x.log",
  "app",
  "app/a",
  "sub/a",
  "é f",
];
/** Clears the way to `$p`, so that no script writes through a link. */
const HELPERS = `place() { p=$1; d=$(dirname "$p"); w=$d
    while [ "$w" != . ]; do if [ -L "$w" ] || [ -f "$w" ]; then rm -f "$w" 2>/dev/null || true; fi; w=$(dirname "$w"); done
    mkdir -p "$d"; }`;
const ACTIONS = {
  write: (text) => `rm -rf "$p"; echo ${text} > "$p"`,
  rewrite: (text) => `[ -f "$p" ] && [ ! -L "$p" ] && echo ${text} > "$p"`,
  force: (text) => `rm -rf "$p"; echo ${text} > "$p"; git add -f "$p"`,
  remove: () => `rm -rf "$p"`,
  link: (text) => `rm -rf "$p"; ln -s ${text} "$p"`,
  linkToData: () => `rm -rf "$p"; ln -s "$PROJECT/data" "$p"`,
  executable: () => `[ -f "$p" ] && [ ! -L "$p" ] && chmod +x "$p"`,
  repository: (text) => `rm -rf "$p"; git init -q "$p"; echo ${text} > "$p/a"`,
  committedRepository: (text) =>
    `rm -rf "$p"; git init -q "$p"; cd "$p"; echo ${text} > a; git add a; git commit -qm A`,
  unignore: (text) => `echo '# ${text}' > .gitignore`,
  commit: () => "git add -A; git commit -qm Work",
  stash: () => "git stash; git stash pop",
};

const action = fc.record({
  kind: fc.oneof(fc.constantFrom("write", "rewrite"), fc.constantFrom(...Object.keys(ACTIONS))),
  path: fc.constantFrom(...PATHS),
});
const actions = (minLength, maxLength) => fc.array(action, { minLength, maxLength, size: "max" });
const fault = fc.oneof(
  fc.constant({ kind: "none" }),
  fc.record({ kind: fc.constantFrom("kill", "full"), steps: fc.constant("rename"), left: fc.nat(5) }),
  fc.record({ kind: fc.constantFrom("kill", "full"), steps: fc.constant("all"), left: fc.nat(130) }),
);
const round = fc.record({ child: actions(1, 5), user: actions(0, 2), whileAsked: actions(0, 1), fault });
const sequence = fc.record({
  hasSubmodule: fc.boolean(),
  committed: actions(0, 5),
  loose: actions(0, 4),
  faultAtStart: fault,
  rounds: fc.array(round, { minLength: 1, maxLength: 2 }),
});

/** Each text is written once, so finding it anywhere identifies the write. A step that cannot be done is skipped. */
function scriptOf(steps, counter) {
  const lines = steps.map(
    ({ kind, path }) => `(place '${path}' && { ${ACTIONS[kind](`text${counter.next++}`)}; }) || true`,
  );
  return [HELPERS, "set +e", ...lines].join("\n");
}

async function withFault(planned, work) {
  Object.assign(faults.state, planned, { struck: false });
  try {
    return await work();
  } catch (error) {
    const isRefusal = /conflicts in|was refused|nothing was changed/.test(error.message);
    if (!faults.state.struck && !isRefusal) throw error;
    return undefined;
  } finally {
    faults.state.kind = "none";
  }
}

const bytesOf = (content) => content?.replace(/^\S+ /, "");
const ownFiles = (project) => contentsOf(project.folder, /^\.git$|^\.pi-rig-stage-/);
const gitState = (project) =>
  project.user("git for-each-ref | grep -v /rig/; git stash list; cat .git/HEAD; cksum < .git/index");
const stored = (project, ref, route) => project.user(`git show '${ref}:${route}' 2>/dev/null || true`);

async function playRound(project, { child, user, whileAsked, fault }, counter, tally) {
  const { workspace } = project;
  await project.enter();
  let state = gitState(project);
  const given = contentsOf(workspace.path);
  project.child(scriptOf(child, counter));
  expect(gitState(project)).toBe(state);
  const childs = contentsOf(workspace.path);

  let users = {};
  const act = (steps) => {
    const { kind } = faults.state;
    faults.state.kind = "none";
    project.user(scriptOf(steps, counter));
    users = ownFiles(project);
    state = gitState(project);
    faults.state.kind = kind;
  };
  act(user);
  let merged = await withFault(fault, () => project.merge(() => act(whileAsked)));
  if (faults.state.struck) {
    tally.faults++;
    const cutOff = ownFiles(project);
    const wholeFiles = new Set([...Object.values(users), ...Object.values(childs)].map(bytesOf));
    const isWhole = ([route, content]) => wholeFiles.has(bytesOf(content)) || stored(project, "rig/w", route) !== "";
    expect(Object.entries(cutOff).filter((entry) => !isWhole(entry))).toEqual([]);
    merged = await withFault({ kind: "none" }, () => project.merge());
    // Once a file has changed, the retry may not be refused.
    if (JSON.stringify(cutOff) !== JSON.stringify(users)) expect(workspace.changed).toBe(0);
  }
  const isMerged = workspace.changed === 0;
  tally[isMerged ? "merged" : "refused"]++;

  const after = ownFiles(project);
  if (!isMerged) expect(after).toEqual(users);
  expect(gitState(project)).toBe(state);
  expect(readdirSync(project.folder).filter((name) => name.startsWith(".pi-rig"))).toEqual([]);
  for (const [route, content] of Object.entries(users)) {
    if (after[route] === content) continue;
    expect(stored(project, "refs/rig/before/w", route), `the user's ${route}`).toBe(bytesOf(content));
  }

  const kept = existsSync(workspace.path) ? contentsOf(workspace.path) : {};
  const arrived = new Set(Object.values(after).map(bytesOf));
  const names = [...(workspace.leftovers ?? []), ...(merged?.skipped ?? [])].map((name) => name.replace(/ \(.*/, ""));
  const isNamed = (route) => names.some((name) => `${route}/`.startsWith(name.replace(/\/?$/, "/")));
  for (const [route, content] of Object.entries(childs)) {
    if (given[route] === content) continue;
    const hasCopy = kept[route] === content || stored(project, "rig/w", route) === bytesOf(content);
    expect(hasCopy, `the child's ${route}`).toBe(true);
    const isNewText = bytesOf(content) !== bytesOf(given[route]);
    if (!merged || !isNewText) continue;
    expect(arrived.has(bytesOf(content)) || isNamed(route), `${route} is merged or named`).toBe(true);
  }
}

test("every byte of the user's and the child's is in place or comes back", {
  timeout: 90_000 + RUNS * 20_000,
}, async () => {
  const tally = { merged: 0, refused: 0, faults: 0 };
  const property = fc.asyncProperty(sequence, async ({ hasSubmodule, committed, loose, faultAtStart, rounds }) => {
    const project = new Project();
    const counter = { next: 0 };
    try {
      project.user(`git init -q; printf 'data/\n*.log\n' > .gitignore; mkdir d data
        for name in a b d/a data/a; do echo "first $name" > $name; done
        git add -A; git commit -qm One; echo stashed > a; git stash -q`);
      if (hasSubmodule) project.user("git clone -q . ../sub; git submodule -q add ../sub sub; git commit -qm Sub");
      project.user(scriptOf([...committed, { kind: "commit", path: "a" }, ...loose], counter));
      await withFault(faultAtStart, () => project.enter());
      for (const each of rounds) await playRound(project, each, counter, tally);
    } finally {
      project.dispose();
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  if (process.env.PROPERTY_RUNS) console.log(tally);
  expect(Math.min(tally.merged, tally.faults)).toBeGreaterThan(0);
});
