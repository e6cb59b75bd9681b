// The flags that take a value, for the git commands whose operands matter. One letter can mean two things.
const STRATEGY = "-X --strategy --strategy-option --cleanup";
const PICKING = `${STRATEGY} -m --mainline --empty`;
const PATCHING = "-p -C --directory --exclude --include --whitespace --patch-format";
const MERGING = `${STRATEGY} -s -m --message -F --file --into-name`;

export const VALUED_FLAGS = new Map([
  ["switch", "-c -C --create --force-create --orphan --conflict"],
  ["checkout", "-b -B --orphan --conflict --pathspec-from-file"],
  ["restore", "-s --source --conflict --pathspec-from-file"],
  ["merge", MERGING],
  ["pull", `${MERGING} --depth --deepen --shallow-since -o --server-option --upload-pack`],
  ["rebase", `${STRATEGY} -s -x --exec --onto -C --whitespace --empty`],
  ["cherry-pick", PICKING],
  ["revert", PICKING],
  ["stash", "-m --message --pathspec-from-file"],
  ["clean", "-e --exclude"],
  ["apply", PATCHING],
  ["am", PATCHING],
]);
