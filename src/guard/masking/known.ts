// The secrets that this Pi process has seen. One stays known after its file changes, as a server may still print it.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Mask } from "../../kit/ports/masking.ts";
import { attempt, disk } from "../../kit/process/disk.ts";
import { atOnce } from "../../kit/process/slices.ts";
import { TrackedFiles } from "../policy/sweep/repository.ts";
import { keyLines, type Secret, secretsInFile, secretsInJson } from "./formats.ts";
import { Replacer } from "./replacer.ts";
import { findSources, type Source, templatesOf } from "./sources.ts";
import { maskedStream } from "./stream.ts";
import { secretsInVariable } from "./values.ts";

const MAX_FILE_BYTES = 256 * 1024;
/** Each chunk of output has the files looked at again, until that takes more than this share of the time. */
const REFRESH_SHARE = 0.02;
const REFRESH_BURST_MS = 2000;

interface KnownFile {
  stamp: string;
  values: Set<string>;
}

const byProject = new Map<string, KnownSecrets>();

/** As the files are now. */
export function knownSecrets(project: string): KnownSecrets {
  const known = byProject.get(project) ?? new KnownSecrets(project);
  byProject.set(project, known);
  known.refresh();
  return known;
}

export class KnownSecrets {
  readonly #project: string;
  /** The name of each value. */
  readonly #names = new Map<string, string>();
  readonly #files = new Map<string, KnownFile>();
  readonly #guarded = new Set<string>();
  readonly #variables = new Map<string, string>();
  #replacer = new Replacer([]);
  /** When the time that streams have spent on the files is made up for. */
  #repaidAt = 0;

  constructor(project: string) {
    this.#project = disk.real(project);
  }

  get isEmpty(): boolean {
    return this.#names.size === 0;
  }

  hasMarker(marker: string): boolean {
    return this.#replacer.markers.has(marker);
  }

  isSource(real: string): boolean {
    return this.#files.has(real);
  }

  /** Whether the guard asks before a read by this path. Where a link leads may be an ordinary name to it. */
  isGuarded(path: string): boolean {
    return this.#guarded.has(ownName(path)) || this.#guarded.has(disk.real(path));
  }

  /** It leaves the values of the `opened` files as they are. */
  mask(opened: readonly string[] = []): Mask {
    let made: { from: Replacer; replacer: Replacer } | undefined;
    const current = (): Replacer => {
      if (opened.length === 0) return this.#replacer;
      if (made?.from !== this.#replacer) made = { from: this.#replacer, replacer: this.#replacerWithout(opened) };
      return made.replacer;
    };
    const fresh = (): Replacer => {
      this.#refreshIfAffordable();
      return current();
    };
    return { text: (text) => current().inText(text), stream: () => maskedStream(fresh) };
  }

  refresh(): void {
    const before = this.#names.size;
    const sources = findSources(this.#project);
    const repository = sources.find((source) => source.repository)?.repository;
    const tracked = new TrackedFiles(repository, disk);
    for (const source of sources) this.#readFile(source, tracked);
    for (const [name, value = ""] of Object.entries(process.env)) this.#readVariable(name, value);
    if (this.#names.size > before) this.#replacer = this.#replacerWithout([]);
  }

  #refreshIfAffordable(): void {
    const start = performance.now();
    if (this.#repaidAt - start > REFRESH_BURST_MS) return;
    this.refresh();
    this.#repaidAt = Math.max(this.#repaidAt, start) + (performance.now() - start) / REFRESH_SHARE;
  }

  #readFile({ path, isGuarded, repository }: Source, tracked: TrackedFiles): void {
    const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
    if (!stats?.isFile()) return;
    if (isGuarded) this.#guarded.add(ownName(path));
    const real = disk.real(path);
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const file = this.#files.get(real) ?? { stamp: "", values: new Set() };
    if (file.stamp === stamp) return;
    this.#files.set(real, Object.assign(file, { stamp }));

    const secrets = secretsAt(path);
    if (secrets.length === 0) return;
    // What git tracks is a fixture, or public already. A tracked link says nothing about where it leads.
    if (repository && real === path && atOnce(tracked.has(path)) === "yes") return;
    const examples = new Set(templatesOf(path).flatMap((template) => secretsAt(template).map(({ value }) => value)));
    for (const secret of secrets.filter(({ value }) => !examples.has(value))) {
      file.values.add(secret.value);
      this.#add(secret);
    }
  }

  #readVariable(name: string, text: string): void {
    if (this.#variables.get(name) === text) return;
    this.#variables.set(name, text);
    const values = secretsInVariable(name, text);
    const parts = values.length > 0 ? secretsInJson(text) : [];
    for (const value of [...values, ...parts, ...keyLines(text)]) this.#add({ name, value });
  }

  #add({ name, value }: Secret): void {
    if (!this.#names.has(value)) this.#names.set(value, name);
  }

  #replacerWithout(opened: readonly string[]): Replacer {
    const isOpen = (value: string): boolean => opened.some((path) => this.#files.get(path)?.values.has(value));
    const secrets = [...this.#names].map(([value, name]) => ({ name, value }));
    return new Replacer(secrets.filter(({ value }) => !isOpen(value)));
  }
}

/** With every link resolved but the last. */
function ownName(path: string): string {
  return join(disk.real(dirname(path)), basename(path));
}

function secretsAt(path: string): Secret[] {
  const text = new TextDecoder().decode(disk.bytes(path, 0, MAX_FILE_BYTES));
  return secretsInFile(basename(path), text);
}
