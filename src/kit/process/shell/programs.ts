import { awk, sed } from "./editors.ts";
import { git } from "./git.ts";
import { parseOptions } from "./options.ts";
import { READERS } from "./readers.ts";
import { type Arg, type Behaviour, type PathArg, type Program, type Use, uses } from "./types.ts";
import { WRAPPERS } from "./wrappers.ts";

/** Changes every operand, after the first `skip`. */
function writer(use: Use, valued = "", skip = 0): Program {
  return (args) => ({ changes: "changes files", paths: uses(use, parseOptions(args, valued).operands.slice(skip)) });
}

/** Writes its last operand, or into it. */
function copier(sources: Use): Program {
  return (args) => {
    const options = parseOptions(args, "-t -m -S --target-directory --mode --exclude");
    const from = [...options.operands];
    const folders = options.values("-t --target-directory");
    const targets = folders.length > 0 ? folders : from.splice(Math.max(1, from.length - 1));
    const inside = targets.flatMap((target) =>
      from.map((source) => ({ ...target, text: `${target.text}/${source.text.split(/[\\/]/).at(-1)}` })),
    );
    return { changes: "changes files", paths: [...uses(sources, from), ...uses("write", [...targets, ...inside])] };
  };
}

function downloader(output: string): Program {
  return (args) => ({
    changes: "uses the network",
    paths: [...mentioned(args), ...uses("write", parseOptions(args, output).values(output))],
  });
}

function mentioned(args: Arg[]): PathArg[] {
  // As in `--env-file=.env` and `curl -d @.env`.
  const values = args.map((arg) => ({ ...arg, text: arg.text.replace(/^([\w-]+=)?@?/, "") }));
  return uses("mention", values);
}

const PROGRAMS = new Map<string, Program>([
  ...READERS,
  ...WRAPPERS,
  ["git", git],
  ["sed", sed],
  ["awk", awk],
  ["gawk", awk],
  ["mawk", awk],
  ["rm", writer("remove")],
  ["rmdir", writer("write")],
  ["unlink", writer("write")],
  ["shred", writer("write", "-n -s")],
  ["mkdir", writer("write", "-m")],
  ["touch", writer("write", "-d -r -t")],
  ["truncate", writer("write", "-s")],
  ["tee", writer("write")],
  ["chmod", writer("write", "", 1)],
  ["chown", writer("write", "", 1)],
  ["cp", copier("read")],
  ["install", copier("read")],
  ["ln", copier("mention")],
  ["mv", copier("remove")],
  ["curl", downloader("-o --output")],
  ["wget", downloader("-O --output-document")],
  [
    "dd",
    (args) => {
      const outputs = args.filter(({ text }) => text.startsWith("of="));
      return {
        changes: "changes files",
        paths: [
          ...mentioned(args),
          ...uses(
            "write",
            mentioned(outputs).map(({ arg }) => arg),
          ),
        ],
      };
    },
  ],
]);

/** Whole commands that print a fact about an installed tool. */
const QUERY =
  /^((node|npm|pnpm|yarn|bun|deno|python3?|pip3?|uv|ruby|perl|php|cargo|rustc|gcc|g\+\+|clang|make|cmake|docker|gh|tsc|java|bash|curl) --version|(node|npm|pnpm|yarn|ruby) -v|python3? -V|java -version|go version|npm (ls|list|root|prefix|explain|why)( (--depth=\d+|--all|--json|-g|[@\w][\w@/.-]*))*|pip3? (list|freeze|show( \w[\w.-]*)+))$/;

const PUBLISHES = [
  /^(npm|pnpm|yarn|bun|cargo|poetry|uv|flit|hatch|deno|jsr|lerna|changeset|vsce)(?! (test|install|i|add|remove|view) )( \S+)* (un)?publish( |$)/,
  /^(npx|bunx|pnpx)( \S+)* publish( |$)/,
  /^npm (deprecate|dist-tag (add|rm))( |$)/,
  /^((python3? -m )?twine upload|(docker|podman|helm|gem)( image)? push|mvn( \S+)* deploy)( |$)/,
  /^gh (pr|issue|release|repo|gist) (create|merge|close|delete|edit|upload|comment|review)( |$)/,
];

export const NETWORK_PROGRAMS: ReadonlySet<string> = new Set(["curl", "wget", "ssh", "scp", "sftp", "nc", "telnet"]);

/** `/usr/bin/ls` is `ls`; `./ls` could be anything. */
export function systemName(path: string): string {
  return path.replace(/^(\/usr)?\/bin\/(?=[^/]+$)/, "");
}

export function behaviourOf(name: string, args: Arg[]): Behaviour {
  const text = [name, ...args.map((arg) => arg.text)].join(" ");
  if (args.every(({ kind }) => kind === "literal") && QUERY.test(text)) return {};
  return (
    PROGRAMS.get(name)?.(args) ?? {
      changes: "is not known to be read-only",
      risk: PUBLISHES.some((pattern) => pattern.test(text)) ? "publishes" : undefined,
      paths: mentioned(args),
    }
  );
}
