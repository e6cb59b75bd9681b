// Programs that start another command. That command is judged as itself.
import { parseOptions } from "./options.ts";
import { findSweep } from "./searches.ts";
import { type Arg, type Behaviour, listings, literal, type Program, uses } from "./types.ts";

/** `skip` operands, such as a duration, come before the command. */
function wrapper(valued: string, plain = "", skip = 0): Program {
  const known = new Set(`${valued} ${plain}`.split(" "));
  return (args) => {
    const { flags, operands } = parseOptions(args, valued, { stopAtOperand: true });
    const command = operands.slice(skip);
    const own = args.slice(0, args.length - command.length);
    const isPlain = flags.every(({ name }) => known.has(name)) && own.every(({ kind }) => kind === "literal");
    return { changes: isPlain ? undefined : "has a flag that is not understood", runs: [{ args: command }] };
  };
}

function env(args: Arg[]): Behaviour {
  const options = parseOptions(args, "-u -C -S --unset --chdir --split-string", { stopAtOperand: true });
  const start = options.operands.findIndex(({ text }) => !/^\w+=/.test(text));
  const settings = options.operands.slice(0, start < 0 ? undefined : start);
  const isPlain = options.flags.every(({ name }) => /^(-[iu0C]|--unset|--chdir)$/.test(name));
  const isLiteral = args.slice(0, args.length - options.operands.length + settings.length).every(isLiteralArg);
  return {
    changes: isPlain && isLiteral ? undefined : "has an argument that is not understood",
    script: options.values("-S --split-string")[0],
    sets: settings.map(({ text }) => text),
    runs: [{ args: options.operands.slice(settings.length), folder: options.values("-C --chdir").at(-1) }],
  };
}

function isLiteralArg({ kind }: Arg): boolean {
  return kind === "literal";
}

function shell(args: Arg[]): Behaviour {
  const options = parseOptions(args, "-o", { stopAtOperand: true });
  const [first] = options.operands;
  const isPlain = options.flags.every(({ name, value }) => /^-[ceuxl]$/.test(name) || value?.text === "pipefail");
  if (options.find("-c") && first) {
    return { script: first, changes: isPlain ? undefined : "has a flag that is not understood" };
  }
  const checksSyntax = options.flags.map(({ name }) => name).join() === "-n" && !first?.text.startsWith("+");
  if (checksSyntax && args.every(isLiteralArg)) return { paths: uses("read", options.operands) };
  return { changes: "runs a script", paths: uses("mention", options.operands) };
}

function joined(args: Arg[]): Arg {
  return { text: args.map(({ text }) => text).join(" "), kind: args.every(isLiteralArg) ? "literal" : "unknown" };
}

function elevate(args: Arg[]): Behaviour {
  const options = parseOptions(args, "-u -g -p -C -D -c --user --group", { stopAtOperand: true });
  return {
    ...env(options.operands),
    script: options.values("-c")[0],
    changes: "runs as another user",
    risk: "elevates",
  };
}

/** `input` stands for the words that arrive on standard input. */
export function xargs(args: Arg[], input: Arg): Behaviour {
  const valued = "-I -n -P -L -d -s --max-args --max-procs --delimiter";
  const behaviour = wrapper(valued, "-0 -r -t --null --no-run-if-empty")(args);
  const options = parseOptions(args, valued, { stopAtOperand: true });
  const command = options.operands.length > 0 ? options.operands : [literal("echo")];
  const [marker] = options.values("-I");
  const words = options.find("-d --delimiter") && options.values("-d --delimiter")[0]?.text !== "\\n";
  const arriving: Arg = words ? { ...input, kind: "unknown" } : input;
  return { ...behaviour, runs: [{ args: marker ? fill(command, marker.text, arriving) : [...command, arriving] }] };
}

function fill(command: Arg[], marker: string, value: Arg): Arg[] {
  return command.map((arg) => {
    if (!arg.text.includes(marker)) return arg;
    return arg.text === marker ? { ...value, text: arg.text } : { text: arg.text, kind: "unknown" };
  });
}

function find(args: Arg[]): Behaviour {
  const rest = args.slice(
    Math.max(
      0,
      args.findIndex(({ text }) => !/^-([HLPEXdsx]|O\d)$/.test(text)),
    ),
  );
  const end = rest.findIndex(({ text }) => /^(-.|[(!]$)/.test(text));
  const given = rest.splice(0, end < 0 ? rest.length : end);
  const roots = given.length > 0 ? given : [literal(".")];
  const runs: NonNullable<Behaviour["runs"]> = [];
  const paths = uses("list", roots);
  const actionAt = rest.findIndex(({ text }) => /^-(exec|ok|print)/.test(text));
  const tests = actionAt < 0 ? rest : rest.slice(0, actionAt);
  const hasLaterBranch = rest.slice(tests.length).some(({ text }) => /^(-o|-or|,)$/.test(text));
  const among = listings(roots, hasLaterBranch ? { isGuess: true } : findSweep(tests));
  let changes = args.every(isLiteralArg) ? undefined : "has a computed argument";
  for (let index = 0; index < rest.length; index++) {
    const { text } = rest[index] as Arg;
    if (/^-(exec|ok)(dir)?$/.test(text)) {
      const command: Arg[] = [];
      const isEnd = (word: string): boolean => word === ";" || (word === "+" && command.at(-1)?.text === "{}");
      while (++index < rest.length && !isEnd((rest[index] as Arg).text)) command.push(rest[index] as Arg);
      const folder: Arg | undefined = text.endsWith("dir") ? { text: "{}", kind: "unknown" } : undefined;
      runs.push({ args: fill(command, "{}", { text: "{}", kind: "listed", among }), folder });
    } else if (text === "-delete") {
      changes = "has -delete";
      paths.push(...uses("write", roots));
    } else if (/^-(fprint[0f]?|fls|files0-from)$/.test(text)) {
      changes = `has ${text}`;
      paths.push(...uses("write", rest.slice(index + 1, index + 2)));
    } else if (/^-i?name$/.test(text) && !/^(!|-not)$/.test(rest[index - 1]?.text ?? "")) {
      // What is found by a credential's name may be read next.
      const names = rest.slice(index + 1, index + 2).map((arg) => ({ ...arg, text: arg.text.replace(/\*$/, "") }));
      paths.push(...uses("mention", names));
    }
  }
  const printsNames = runs.length === 0 && !rest.some(({ text }) => /^-(printf|ls)$/.test(text));
  return { changes, runs, paths, prints: printsNames ? "names" : undefined, lists: among };
}

export const SHELLS: readonly string[] = ["sh", "bash", "dash", "zsh", "ksh"];

export const WRAPPERS: ReadonlyMap<string, Program> = new Map<string, Program>([
  ["env", env],
  ["find", find],
  ["timeout", wrapper("-s -k --signal --kill-after", "--foreground --preserve-status", 1)],
  ["nice", wrapper("-n")],
  ["ionice", wrapper("-c -n")],
  ["stdbuf", wrapper("-i -o -e")],
  ["time", wrapper("-f", "-p -v")],
  ["setsid", wrapper("", "-f -w")],
  ["exec", wrapper("")],
  ["builtin", wrapper("")],
  ["busybox", wrapper("")],
  ["nohup", (args) => ({ ...wrapper("")(args), changes: "may write nohup.out" })],
  ["command", (args) => (/^-[vV]$/.test(args[0]?.text ?? "") ? {} : wrapper("", "-p")(args))],
  ["eval", (args) => ({ script: joined(args), changes: "runs text as a command" })],
  ["trap", (args) => ({ script: args[0], changes: "runs text as a command" })],
  [
    "watch",
    (args) => ({ script: joined(parseOptions(args, "-n", { stopAtOperand: true }).operands), changes: "never ends" }),
  ],
  ...["sudo", "doas", "su", "pkexec", "run0"].map((name): [string, Program] => [name, elevate]),
  ...SHELLS.map((name): [string, Program] => [name, shell]),
]);
