// The one parsed form of a command line: the simple commands that it runs, and the paths that they touch.
import { basename, dirname, isAbsolute, resolve } from "node:path/posix";
import type { Assignment, Command, ParsedScript, Redirection, SyntaxNode, TestExpression, Word } from "unbash";
import type { Files } from "../disk.ts";
import { lazyPackage } from "../lazy.ts";
import type { Work } from "../slices.ts";
import { accessesOf } from "./accesses.ts";
import { redirectsFromText, redirectsInput, replacesInput } from "./input.ts";
import { behaviourOf, systemName } from "./programs.ts";
import { either, isCosmetic, type ShellState, steersCommands, withVariable } from "./scope.ts";
import { type Access, type Arg, literal, type ParsedCommand, type PathArg, type Step, unknown } from "./types.ts";
import { type Expansion, expandPart, expandWord, substituteWithin } from "./words.ts";
import { SHELLS, xargs } from "./wrappers.ts";

const MAX_LENGTH = 1_000_000;
const MAX_NODES = 20_000;
const MAX_WORDS = 40_000;
const MAX_DEPTH = 100;
/** Filters that pass on some of their lines unchanged. */
const KEEPS_LINES = /^((head|tail)( -n)?( -?\d+)?|sort( -[urz]+)?|uniq|grep( -[viEF]+)* [^-\s]\S*)$/;

const loadParser = lazyPackage<typeof import("unbash")>("unbash");

class TooComplex extends Error {}

export interface Surroundings {
  cwd: string;
  home: string;
  env: NodeJS.ProcessEnv;
  files: Files;
}

/** Undefined for a line past the limits of length or nesting, rather than a part of it. */
export function* parseCommand(command: string, surroundings: Surroundings): Work<ParsedCommand | undefined> {
  if (command.length > MAX_LENGTH) return undefined;
  const walker = new Walker(command, surroundings);
  try {
    const script = loadParser().parse(command);
    yield;
    walker.visit(script);
  } catch (error) {
    if (error instanceof TooComplex || error instanceof RangeError) return undefined;
    throw error;
  }
  for (const { step, paths, scope } of walker.operands) {
    for (const path of paths) {
      yield;
      step.accesses.push(...accessesOf(path, scope, surroundings.files));
    }
  }
  return { steps: walker.steps, unclear: walker.unclear };
}

/** Each method returns what its node prints, where that is known. */
class Walker {
  readonly steps: Step[] = [];
  readonly unclear: string[] = [];
  /** Left to be placed afterwards, where a long list of them can be paused. */
  readonly operands: { step: Step; paths: PathArg[]; scope: ShellState }[] = [];
  readonly #line: string;
  readonly #world: Surroundings;
  #scope: ShellState;
  #nodes = 0;
  #words = 0;
  #depth = 0;
  #scripts = 0;
  #isFed = false;
  /** The commands that stand right after a `|`. */
  readonly #piped = new Set<SyntaxNode>();

  constructor(line: string, world: Surroundings) {
    this.#line = line;
    this.#world = world;
    this.#scope = { folders: [world.cwd], variables: new Map() };
  }

  visit(node: SyntaxNode | undefined, input?: Arg): Arg | undefined {
    return node && this.#bounded(() => this.#visit(node, input));
  }

  #bounded(work: () => Arg | undefined): Arg | undefined {
    if (++this.#nodes > MAX_NODES || ++this.#depth > MAX_DEPTH) throw new TooComplex();
    const output = work();
    this.#depth--;
    return output;
  }

  #visit(node: SyntaxNode, input?: Arg): Arg | undefined {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        if ("errors" in node) this.unclear.push(...(node.errors ?? []).map(({ message }) => message));
        const outputs = node.commands.map((statement) => this.visit(statement));
        return outputs.length === 1 ? outputs[0] : undefined;
      }
      case "Statement":
        return node.background ? this.#apart(() => this.visit(node.command)) : this.visit(node.command);
      case "Pipeline":
        if (node.commands.length === 1) return this.visit(node.commands[0]);
        for (const command of node.commands.slice(1)) this.#piped.add(command);
        return node.commands.reduce<Arg | undefined>(
          (piped, command, index) => this.#fedIf(index > 0, () => this.#apart(() => this.visit(command, piped))),
          undefined,
        );
      case "AndOr": {
        let reachable: ShellState | undefined;
        for (const [index, command] of node.commands.entries()) {
          if (reachable && node.operators[index - 1] === "||") this.#scope = reachable;
          this.visit(command);
          reachable = either(reachable ?? this.#scope, this.#scope);
          if (node.operators[index - 1] === "||") this.#scope = reachable;
        }
        this.#scope = reachable ?? this.#scope;
        return;
      }
      case "Command":
        return this.#command(node, input);
      case "Subshell":
        return this.#apart(() => this.visit(node.body));
      case "BraceGroup":
        return this.visit(node.body);
      case "Redirected":
        this.#redirect(node.redirects);
        this.#fedIf(redirectsInput(node.redirects), () => this.visit(node.command));
        return;
      default:
        this.#compound(node, input);
        return;
    }
  }

  #compound(node: SyntaxNode, input?: Arg): void {
    if (node.type === "If") {
      this.visit(node.clause);
      this.#maybe(node.then);
      for (const branch of node.elif) for (const part of [branch.clause, branch.then]) this.#maybe(part);
      this.#maybe(node.else);
    } else if (node.type === "Case") {
      for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) this.#expand(word, false);
      for (const item of node.items) this.#maybe(item.body);
    } else if (node.type === "For") {
      const values = node.wordlist?.flatMap((word) => this.#expand(word)) ?? [unknown("$@")];
      // A computed list has any length, and its second round starts where the first ended.
      for (const value of values.flatMap((arg) => (arg.kind === "literal" ? [arg] : [arg, arg]))) {
        this.#assign(node.name.value, value);
        this.#maybe(node.body);
      }
    } else if (node.type === "While") {
      const before = this.#scope.folders?.join();
      for (const round of [1, 2]) {
        if (round === 2 && this.#scope.folders?.join() !== before) this.#scope = { ...this.#scope, folders: undefined };
        for (const statement of node.clause.commands) this.visit(statement.command, input);
        this.#maybe(node.body);
      }
    } else if (node.type === "TestCommand") {
      this.#test(node.expression);
    } else {
      this.unclear.push(node.type === "Function" ? `the function ${node.name.text}` : "arithmetic or a coprocess");
      if ("body" in node && typeof node.body === "object") this.#maybe(node.body);
      else if ("expression" in node) substituteWithin(node.expression, this.#expansion());
    }
  }

  #test(node: TestExpression): void {
    if (node.type === "TestLogical") for (const operand of node.operands) this.#test(operand);
    else if (node.type === "TestNot") this.#test(node.operand);
    else if (node.type === "TestGroup") this.#test(node.expression);
    else {
      const words = node.type === "TestUnary" ? [node.operand] : [node.left, node.right];
      const values = words.flatMap((word) => this.#expand(word, false));
      // These operators evaluate their operands as arithmetic, which can hold a command.
      const evaluates = /^-(v|R|eq|ne|lt|le|gt|ge)$/.test(node.operator);
      if (evaluates && !values.every(({ text }) => /^\d+$/.test(text))) this.unclear.push(`[[ ${node.operator} ]]`);
    }
  }

  #command(node: Command, input?: Arg): Arg | undefined {
    this.#words += node.args.length;
    if (this.#words > MAX_WORDS) throw new TooComplex();
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
      word.type === "Word" ? this.#expand(word) : [this.#setting(word)],
    );
    const document = this.#redirect(node.redirects);
    if (words.length === 0) {
      for (const assignment of assignments) this.#assign(assignment.name, this.#valueOf(assignment));
      return;
    }
    const settings = assignments.map((assignment) => this.#setting(assignment).text);
    const isRedirected = redirectsInput(node.redirects);
    const hasText = replacesInput(node.redirects)
      ? redirectsFromText(node.redirects, this.#scope, this.#world.files)
      : this.#piped.has(node);
    return this.#fedIf(isRedirected, () => this.#run(words, settings, isRedirected ? document : input, hasText));
  }

  /** `hasText` says that its standard input is surely a pipe or a file. */
  #run(words: Arg[], settings: string[], input?: Arg, hasText = false): Arg | undefined {
    const [program, ...args] = words;
    if (!program) return;
    const name = systemName(program.text);
    const text = words.map((word) => word.text).join(" ");
    const step: Step = {
      words,
      text,
      spellings: [text, basename(name) + text.slice(program.text.length)],
      accesses: [],
      folders: this.#scope.folders,
      isFed: this.#isFed,
      document: input?.kind === "literal" ? input.text : undefined,
    };
    this.steps.push(step);
    if (program.kind !== "literal") this.unclear.push(`the program ${program.text}`);
    const setting = settings.find((item) => !isCosmetic(item) && !(name === "read" && item === "IFS="));
    if (setting) this.unclear.push(`the effect of ${setting.split("=")[0]}=`);
    if (this.#builtin(name, args, step, input)) return;

    const arriving = input?.kind === "listed" ? input : unknown("{}");
    const known = basename(name);
    const behaviour = known === "xargs" ? xargs(args, arriving) : behaviourOf(known, args);
    step.changes = known === name ? behaviour.changes : "is a program of its own";
    step.risk = behaviour.overwrites?.some((arg) => this.#mayBeFile(arg)) ? "destroys" : behaviour.risk;
    if (behaviour.spelling) step.spellings.push(behaviour.spelling);
    const paths = (behaviour.paths ?? []).filter(({ unlessFed }) => !(unlessFed && hasText));
    this.operands.push({ step, paths, scope: this.#scope });
    if (known !== name) step.accesses.push(...this.#accesses({ arg: program, use: "mention" }));

    const script = behaviour.script ?? (SHELLS.includes(known) && input?.kind === "literal" ? input : undefined);
    if (script) this.#script(script, name === "eval");
    for (const { args: command, folder } of behaviour.runs ?? []) {
      const run = (): Arg | undefined => {
        if (folder) this.#changeFolder(folder, step, true);
        const sets = behaviour.sets ?? [];
        if (known === "xargs") return this.#bounded(() => this.#run(command, sets));
        // `find -ok` gives its command no input.
        return this.#bounded(() => this.#run(command, sets, input, hasText && known !== "find"));
      };
      if (name === "command" || name === "builtin") run();
      else this.#apart(run);
    }
    const here = this.#scope.folders?.length === 1 ? this.#scope.folders[0] : undefined;
    if (here && text === "pwd") return literal(here);
    if (here && text === "git rev-parse --show-toplevel") return this.#repositoryAround(this.#world.files.real(here));
    if (input?.kind === "listed" && KEEPS_LINES.test(text)) return known === "grep" ? narrowed(input) : input;
    return behaviour.prints && { text: "{}", kind: "listed", among: behaviour.lists };
  }

  #mayBeFile(arg: Arg): boolean {
    return this.#accesses({ arg, use: "write" }).some(({ path }) => !path || this.#world.files.kind(path));
  }

  #repositoryAround(folder: string): Arg | undefined {
    if (this.#world.files.kind(`${folder}/.git`)) return literal(folder);
    return dirname(folder) === folder ? undefined : this.#repositoryAround(dirname(folder));
  }

  /** Follows the builtins that change the shell's own state. */
  #builtin(name: string, args: Arg[], step: Step, input?: Arg): boolean {
    if (name === "cd" || name === "pushd" || name === "popd") {
      const [target = literal(this.#world.home), ...more] = args.filter(({ text }) => text !== "--");
      const isPlain = name !== "popd" && more.length === 0 && !/^[-+]/.test(target.text);
      this.#changeFolder(isPlain ? target : unknown(step.text), step);
    } else if (name === "read") {
      const names = args.filter(({ text }) => text !== "-r");
      if (!names.every(({ text }) => /^\w+$/.test(text))) step.changes = "has an argument that is not understood";
      const isName = names.length === 1 && input?.kind === "listed";
      for (const { text } of names) this.#assign(text, isName ? input : unknown(text));
    } else if (name === "export") {
      if (!args.every(({ text }) => isCosmetic(text))) step.changes = "changes the environment";
      for (const { text, kind } of args) {
        const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
        if (variable) this.#scope = withVariable(this.#scope, variable, { text: value, kind });
      }
    } else return false;
    return true;
  }

  #script(source: Arg, sharesScope: boolean): void {
    if (source.kind !== "literal") this.unclear.push(`the script ${source.text}`);
    const before = this.#scope;
    if (!sharesScope) this.#scope = { ...before, variables: new Map() };
    this.#scripts++;
    this.visit(loadParser().parse(source.text));
    this.#scripts--;
    if (!sharesScope) this.#scope = before;
  }

  /** A program that is told to change folder follows links first; the shell's `cd` does not. */
  #changeFolder(target: Arg, step: Step, isPhysical = false): void {
    const { files } = this.#world;
    const route = files.spell(target.text);
    const bases = isAbsolute(route) ? ["/"] : this.#scope.folders;
    const move = (base: string): string => {
      if (!isPhysical) return resolve(base, route);
      return files.real(isAbsolute(route) ? route : `${base}/${route}`);
    };
    const folders = target.kind === "literal" ? bases?.map(move) : undefined;
    step.accesses.push(...(folders ?? [undefined]).map((path): Access => ({ path, text: target.text, use: "list" })));
    const moved = { ...this.#scope, folders };
    const mayFail = !isPhysical && folders?.some((folder) => files.kind(folder) !== "folder");
    this.#scope = mayFail ? either(this.#scope, moved) : moved;
  }

  /** Returns the text of a here-document. */
  #redirect(redirects: readonly Redirection[]): Arg | undefined {
    let document: Arg | undefined;
    for (const redirect of redirects) {
      if (redirect.descriptor?.type === "FileDescriptorVariable") this.unclear.push(`{${redirect.descriptor.name}}`);
      if (redirect.type === "HereDoc") {
        for (const part of redirect.body.parts ?? []) expandPart(part, this.#expansion(), true);
        document = literal(redirect.body.text);
        continue;
      }
      const targets = redirect.target ? this.#expand(redirect.target) : [];
      if (redirect.type === "HereString") document = targets.find(({ kind }) => kind === "literal");
      else if (!(redirect.operator.endsWith("&") && /^(\d+-?|-)$/.test(redirect.target?.text ?? ""))) {
        const use = redirect.operator === "<" ? "read" : "redirect";
        const named = targets.map((arg): Arg => {
          if (arg.kind !== "literal") return unknown(arg.text);
          return arg.text === "-" ? literal("./-") : arg;
        });
        const accesses = named.flatMap((arg) => this.#accesses({ arg, use }));
        const text = `${redirect.operator} ${redirect.target?.text}`;
        this.steps.push({ words: [], text, spellings: [], accesses, folders: this.#scope.folders, isFed: false });
        if (targets.some((arg) => /^\/dev\/(tcp|udp)\//.test(arg.text))) this.unclear.push(`the connection ${text}`);
      }
    }
    return document;
  }

  #accesses(path: PathArg): Access[] {
    return accessesOf(path, this.#scope, this.#world.files);
  }

  #assign(name: string, value: Arg): void {
    if (steersCommands(name, this.#world.env)) this.unclear.push(`the effect of ${name}=`);
    this.#scope = withVariable(this.#scope, name, value);
  }

  #valueOf(node: Assignment): Arg {
    if (node.index) this.unclear.push(node.text);
    const words = node.value.type === "Word" ? [node.value] : node.value.elements;
    if (node.value.type === "ArrayValue" && words.some(({ text }) => text.startsWith("[")))
      this.unclear.push(node.text);
    const [value, ...more] = words.flatMap((word) => this.#expand(word, false));
    return value && more.length === 0 && !node.append ? value : unknown(node.text);
  }

  #setting(node: Assignment): Arg {
    const { text, kind } = this.#valueOf(node);
    return kind === "literal" ? literal(`${node.name}=${text}`) : unknown(node.text);
  }

  #expand(word: Word, split = true): Arg[] {
    if (word.parts || word.text !== word.value || word.text.startsWith("~")) {
      return expandWord(word, this.#expansion(), { split });
    }
    // The offsets of a nested script count from its own start.
    const at = this.#scripts === 0 && this.#line.startsWith(word.text, word.pos) ? word.pos : undefined;
    return [{ text: word.text, kind: "literal", at }];
  }

  #expansion(): Expansion {
    const substitute = (script: ParsedScript | undefined): Arg | undefined => {
      if (!script) throw new TooComplex();
      return this.#apart(() => this.visit(script));
    };
    const { home, files } = this.#world;
    return { home, files, scope: this.#scope, substitute, unclear: (what) => this.unclear.push(what) };
  }

  /** In a subshell, whose state is lost. */
  #apart(work: () => Arg | undefined): Arg | undefined {
    const before = this.#scope;
    const output = work();
    this.#scope = before;
    return output;
  }

  #fedIf(isFed: boolean, work: () => Arg | undefined): Arg | undefined {
    const before = this.#isFed;
    this.#isFed ||= isFed;
    const output = work();
    this.#isFed = before;
    return output;
  }

  #maybe(node: SyntaxNode | undefined): void {
    const before = this.#scope;
    this.visit(node);
    this.#scope = either(before, this.#scope);
  }
}

/** Some of the names that were listed. */
function narrowed(names: Arg): Arg {
  return { ...names, among: names.among?.map(({ root, sweep }) => ({ root, sweep: { ...sweep, isGuess: true } })) };
}
